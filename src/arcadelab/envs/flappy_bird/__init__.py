"""Flappy Bird: our own compiled simulator, which draws the agent's frames directly."""
