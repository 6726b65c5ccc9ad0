"""The published report, built from results/reference with the blocks of `arcadelab.report`."""
