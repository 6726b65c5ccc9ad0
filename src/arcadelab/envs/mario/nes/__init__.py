"""As much of a NES as Super Mario Bros uses, compiled by numba. Tests hold it to stable-retro, frame by frame.

It is fast because it makes no sound, skips the game's idle loop, and draws only the screens that are asked for.
"""
