"""Optuna searches on top of experiments."""
