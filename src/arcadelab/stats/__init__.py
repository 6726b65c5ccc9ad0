"""Tables of scores to intervals, verdicts and claims. Knows nothing of files, Matplotlib or torch."""
