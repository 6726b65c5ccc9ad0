# The shared settings are recipes/pixels.yaml, which any image game without a recipe gets.
# Each game keeps its own preprocessing and reward: only the agent's settings are shared.
description: One set of agent settings on three pixel games, beside the per-game recipes (3 core-hours after compare-*)
games:
  - {game: flappy-bird, steps: 1e6, seeds: 5}
  - {game: frogger, steps: 5e5}
  - {game: mario, steps: 5e5}
agents:
  - random
  - pqn
  - {name: pqn-shared, agent: pqn, recipe: pixels}
  - ppo
  - {name: ppo-shared, agent: ppo, recipe: pixels}
seeds: 3
video_seconds: 0
reuse: [results/compare-flappy-bird, results/compare-frogger, results/compare-mario]
