"""Games and their preprocessing. Knows nothing of agents."""
