"""One job to one run folder, and a policy rebuilt from one. Knows nothing of other jobs."""
