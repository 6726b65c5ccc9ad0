"""Results to statistics, and those to verdicts, tables, plots and a page. Imports neither torch nor a game."""
