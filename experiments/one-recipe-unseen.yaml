# The recipe was fixed before any run on these games and levels.
description: The agent and recipe of one-recipe, once on two more Atari games and two more Mario levels (2.5 core-hours)
games:
  - {name: seaquest, game: ALE/Seaquest-v5}
  - {name: qbert, game: ALE/Qbert-v5}
  - {name: mario-1-2, game: mario-plain, level: 1-2}
  - {name: mario-4-1, game: mario-plain, level: 4-1}
agents: [random, lambda-dqn]
seeds: [1]
steps: 1e6
evaluation: {every: 2e5}
