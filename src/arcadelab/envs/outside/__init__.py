"""Environments from outside arcadelab: any Gymnasium id, checked before use and watched while it plays."""
