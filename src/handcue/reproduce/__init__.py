"""Each paper's experiments and baselines."""
