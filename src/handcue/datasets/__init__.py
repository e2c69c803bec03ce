"""Readers of labelled data, augmentation, and the hand renderer."""
