"""Training He's two-stream network on clips."""
