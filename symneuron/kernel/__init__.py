"""The trusted part: the only code that can make a Step. Its rules are in `rules` and `calculus`."""

from symneuron.kernel.step import Goal, Reduction, Refused, Step

__all__ = ["Goal", "Reduction", "Refused", "Step"]
