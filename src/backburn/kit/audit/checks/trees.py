"""Small boosted regression trees, to ask whether some columns predict a target."""

import numpy as np

BINS = 16
DEPTH = 6
ROUNDS = 3
LEAST_IN_A_LEAF = 8


def binned(columns: np.ndarray) -> np.ndarray:
    """Each column as small whole numbers that keep its order."""
    codes = np.empty(columns.shape, dtype=np.int64)
    for index, column in enumerate(columns.T):
        edges = np.unique(column)
        if len(edges) > BINS:
            edges = np.unique(np.quantile(column, np.linspace(0, 1, BINS + 1)[1:]))
        codes[:, index] = np.searchsorted(edges, column)
    return codes


def predict(
    codes: np.ndarray, target: np.ndarray, roots: np.ndarray, train: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fit on the `train` rows, and return a prediction for all rows and each column's gain.

    Each value of `roots` gets trees of its own. A greedy tree cannot find a column that matters
    only together with another, such as a cue that says which action pays.
    """
    prediction = np.full(len(target), target[train].mean())
    gains = np.zeros(codes.shape[1])
    for _ in range(ROUNDS):
        residual = target - prediction
        nodes = roots
        for _ in range(DEPTH):
            nodes = _split(codes, residual, nodes, train, gains)
        sums = np.bincount(nodes[train], residual[train], nodes.max() + 1)
        counts = np.bincount(nodes[train], minlength=nodes.max() + 1)
        prediction += 0.8 * (sums / (counts + 1))[nodes]
    return prediction, gains


def _split(
    codes: np.ndarray, residual: np.ndarray, nodes: np.ndarray, train: np.ndarray, gains: np.ndarray
) -> np.ndarray:
    """Split every node at its best threshold, and return each row's new node."""
    count, width = nodes.max() + 1, codes.shape[1]
    cells = ((nodes[train, None] * width + np.arange(width)) * BINS + codes[train]).ravel()
    shape = (count, width, BINS)
    weights = np.repeat(residual[train], width)
    left_sum = np.bincount(cells, weights, np.prod(shape)).reshape(shape).cumsum(axis=2)
    left = np.bincount(cells, minlength=np.prod(shape)).reshape(shape).cumsum(axis=2)
    whole_sum, whole = left_sum[:, :, -1:], left[:, :, -1:]
    right = whole - left
    gain = left_sum**2 / np.maximum(left, 1) + (whole_sum - left_sum) ** 2 / np.maximum(right, 1)
    gain -= whole_sum**2 / np.maximum(whole, 1)
    gain[np.minimum(left, right) < LEAST_IN_A_LEAF] = 0
    column, threshold = np.divmod(gain.reshape(count, -1).argmax(axis=1), BINS)
    best = gain.max(axis=(1, 2))
    # A split must beat what the best of so many would gain from noise.
    noise = np.bincount(nodes[train], residual[train] ** 2, count) / np.maximum(whole[:, 0, 0], 1)
    worthwhile = best > 8 * noise + 1e-12
    np.add.at(gains, column[worthwhile], best[worthwhile])
    goes_right = worthwhile[nodes] & (
        codes[np.arange(len(nodes)), column[nodes]] > threshold[nodes]
    )
    return np.unique(2 * nodes + goes_right, return_inverse=True)[1]
