"""Atari 2600 games on ale-py, Frogger among them."""
