"""Networks, the training loop, recipes and export. Nothing else in handcue imports torch."""
