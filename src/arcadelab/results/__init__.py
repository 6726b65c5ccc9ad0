"""The on-disk format of runs: the only code that reads or writes it."""
