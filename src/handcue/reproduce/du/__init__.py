"""Du and Tan: skin likelihood, bitwise proposals and a small network."""

from handcue.reproduce.du.experiments import reproduce

__all__ = ["reproduce"]
