"""He, Liu and Zu: two streams, channel attention and hand shape."""

from handcue.reproduce.he.experiments import reproduce

__all__ = ["reproduce"]
