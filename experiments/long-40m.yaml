# Not run. The cost is eight times that of long-5m. `--scheduler` sends the runs to a cluster.
description: The pixel comparisons at the 40M steps that DeVries and Friberg wished for. Not run (about 1,200 core-hours)
games:
  - {name: flappy-bird, game: flappy-bird-aided}
  - {name: frogger, game: frogger-aided}
  - {name: mario, game: mario-aided}
agents: [random, dqn, ddqn, pqn, ppo, a2c]
seeds: 5
steps: 4e7
evaluation: {every: 1e6}
checkpoint_seconds: 900
