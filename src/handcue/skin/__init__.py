"""Input stages that turn a picture into a map of where skin is."""

from handcue.skin.ellipse import Ellipse, depth_likelihood
from handcue.skin.segmentation import segment

__all__ = ["Ellipse", "depth_likelihood", "segment"]
