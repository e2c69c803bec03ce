"""Photos, videos and cameras in; drawings, videos and tables out."""

from handcue.media.drawing import annotate
from handcue.media.sources import open_source

__all__ = ["annotate", "open_source"]
