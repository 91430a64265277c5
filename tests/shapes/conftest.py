import pytest


@pytest.fixture
def play():
    """Plays one episode, and returns each step's (observation, reward, terminated, ..., info)."""

    def play(env, policy, seed=0):
        if isinstance(policy, str):
            policy = env.unwrapped.make_policy(policy)
            policy.reset(seed)
        observation, info = env.reset(seed=seed)
        steps = []
        while not (steps and any(steps[-1][2:4])):
            steps.append(env.step(policy(observation, info)))
            observation, info = steps[-1][0], steps[-1][4]
        return steps

    return play


@pytest.fixture
def earned(play):
    return lambda env, policy, seed=0: sum(step[1] for step in play(env, policy, seed))


@pytest.fixture
def saved(tmp_path):
    def saved(text, encoding="utf-8"):
        path = tmp_path / "data.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return saved
