"""The recipe of the default model: its data, its two networks and their training."""
