"""Super Mario Bros, level 1-1, on stable-retro or on a compiled console of our own."""
