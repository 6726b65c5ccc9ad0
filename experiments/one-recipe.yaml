# The recipe is recipes/pixels.yaml, which any image game gets. It was developed on these games, with other seeds.
description: One agent and one recipe on five games, from plain pixels (about 10 core-hours)
games:
  - flappy-bird-plain
  - frogger-plain
  - mario-plain
  - {name: pong, game: ALE/Pong-v5}
  - {name: breakout, game: ALE/Breakout-v5}
agents: [random, lambda-dqn]
seeds: [1, 2, 3]
steps: 1e6
evaluation: {every: 2e5}
