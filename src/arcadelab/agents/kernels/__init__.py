"""Hand-tuned code. Each kernel is tested against a plain version in torch."""
