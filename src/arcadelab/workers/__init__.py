"""Which jobs of a plan still need doing, and where they run."""
