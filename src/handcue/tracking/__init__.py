"""Hands along a video: their ids, steady landmarks, and events."""
