"""Study file -> plan -> runs: training, evaluation, checkpoints and workers."""
