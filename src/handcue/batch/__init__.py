"""Many sources in one run: in order, on one core, several or many machines, and resumable."""
