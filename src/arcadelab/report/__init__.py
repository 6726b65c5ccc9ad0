"""Words, tables, plots and a page for what `stats` finds. Imports neither torch nor a game."""
