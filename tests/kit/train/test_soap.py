"""The optimiser of a rater."""

import pytest

pytest.importorskip("torch")

import torch

from backburn.kit.train.soap import Soap


def error_after_fitting(make_optimiser):
    """Least squares on inputs that all move together, and one that never varies."""
    torch.manual_seed(0)
    inputs = torch.randn(4096, 1) + 0.1 * torch.randn(4096, 12)
    inputs[:, 0] = 0
    truth, weights = torch.randn(12, 3), torch.zeros(12, 3, requires_grad=True)
    optimiser = make_optimiser([weights])
    for step, some in enumerate(torch.randint(4096, (300, 256))):
        optimiser.param_groups[0]["lr"] = 0.03 * (1 - step / 300)
        optimiser.zero_grad()
        (inputs[some] @ (weights - truth)).square().mean().backward()
        optimiser.step()
    assert weights[0].abs().max() < 1e-3
    return (weights - truth)[1:].abs().mean().item()


def test_it_tells_apart_inputs_that_move_together_sooner_than_adam():
    assert error_after_fitting(Soap) < 0.5 * error_after_fitting(torch.optim.Adam)


def test_on_a_vector_it_is_adam():
    ours, theirs = (torch.zeros(5, requires_grad=True) for _ in range(2))
    optimisers = Soap([ours]), torch.optim.Adam([theirs], betas=(0.9, 0.99))
    for gradient in torch.randn(30, 5, generator=torch.Generator().manual_seed(0)):
        ours.grad = theirs.grad = gradient
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 0.1
            optimiser.step()
    assert ours.tolist() == pytest.approx(theirs.tolist(), abs=1e-5)
