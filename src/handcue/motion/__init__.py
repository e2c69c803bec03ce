"""Stages that name moving gestures."""
