"""Super Mario Bros, on stable-retro or on a compiled console of our own."""
