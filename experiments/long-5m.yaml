# Not run. The cost scales the recorded comparisons, which took 0.3 to 3 ms of CPU per step.
description: The pixel comparisons at 5M steps. Not run (about 150 core-hours)
games:
  - {name: flappy-bird, game: flappy-bird-aided}
  - {name: frogger, game: frogger-aided}
  - {name: mario, game: mario-aided}
agents: [random, dqn, ddqn, pqn, ppo, a2c]
seeds: 5
steps: 5e6
