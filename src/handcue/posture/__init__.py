"""Stages that name the posture of a proposed hand, or reject it."""
