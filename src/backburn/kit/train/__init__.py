"""PPO for any Gymnasium environment. Torch is imported only once training starts."""

from backburn.kit.train.run import Result, train

__all__ = ["Result", "train"]
