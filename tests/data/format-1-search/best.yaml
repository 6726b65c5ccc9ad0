name: released-best
description: "Won the search's confirmation: a2c recipe"
games:
- game: CartPole-v1
agents:
- agent: a2c
  net_arch:
  - 4
  gamma: 0.99
  tuning_trials: 2
seeds: 1
steps: 200
evaluation:
  every: 200
  episodes: 2
  test_episodes: 3
video_seconds: 0.0
