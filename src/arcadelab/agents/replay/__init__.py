"""Replay that stores each observation once."""
