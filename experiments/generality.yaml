# The shared settings are recipes/small-cnn.yaml.
# Each game keeps its own preprocessing and reward: only the agent's settings are shared. The per-game recipes are close
# to the shared settings. On Frogger, and for PPO on Flappy Bird, they differ in gamma alone.
description: One set of agent settings on three pixel games, beside the per-game recipes (3 core-hours after compare-*)
games:
  - {name: flappy-bird, game: flappy-bird-aided, steps: 1e6, seeds: 5}
  - {name: frogger, game: frogger-aided, steps: 5e5}
  - {name: mario, game: mario-aided, steps: 5e5, seeds: [3, 4, 5]}
agents:
  - random
  - pqn
  - {name: pqn-shared, agent: pqn, recipe: small-cnn}
  - ppo
  - {name: ppo-shared, agent: ppo, recipe: small-cnn}
seeds: 3
evaluation: {deterministic: true}  # as recorded
video_seconds: 0
reuse: [results/compare-flappy-bird, results/compare-frogger, results/compare-mario]
