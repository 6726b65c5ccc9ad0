"""`python -m arcadelab`."""

from arcadelab.cli.main import main

main()
