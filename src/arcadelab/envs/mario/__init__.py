"""Super Mario Bros, level 1-1, on stable-retro."""
