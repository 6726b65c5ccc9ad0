name: four-settings-best
description: "Won the search's confirmation: ddqn trial-20"
games:
- game: space-survival
agents:
- agent: ddqn
  learning_rate: 0.0019467
  batch_size: 512
  gamma: 0.95
  max_grad_norm: 0.35035
  tuning_trials: 24
seeds: 5
steps: 300000
evaluation:
  every: 50000.0
  test_episodes: 100
video_seconds: 0.0
