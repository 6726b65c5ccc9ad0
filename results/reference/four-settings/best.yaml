name: four-settings-best
description: "Won the search's confirmation: ddqn trial-12"
games:
- game: space-survival
agents:
- agent: ddqn
  learning_rate: 0.0047344
  batch_size: 512
  gamma: 0.98
  max_grad_norm: 1.1594
  tuning_trials: 24
seeds: 5
steps: 300000
evaluation:
  every: 50000.0
  test_episodes: 100
video_seconds: 0.0
