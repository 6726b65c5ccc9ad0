name: pixel-agents-best
description: "Won the search's confirmation: dqn trial-2, rainbow trial-10, pqn trial-8, ppo trial-9, a2c trial-11"
games:
- game: flappy-bird-plain
agents:
- learning_rate_schedule: cosine
  weight_decay: 0.1
  longest_random_run: 8
  max_shift: 2
  exploration_fraction: 0.05
  exploration_final_eps: 0.02
  agent: dqn
  learning_rate: 0.00091947
  batch_size: 128
  n_steps: 10
  target_update_interval: 5151
  tuning_trials: 12
- learning_rate_schedule: cosine
  weight_decay: 0.1
  agent: rainbow
  max_shift: 2
  learning_rate: 0.0010097
  batch_size: 128
  n_steps: 10
  target_update_interval: 731
  tuning_trials: 12
- learning_rate_schedule: cosine
  weight_decay: 0.1
  longest_random_run: 8
  max_shift: 2
  exploration_fraction: 0.05
  exploration_final_eps: 0.02
  agent: pqn
  learning_rate: 0.00020141
  n_steps: 64
  n_epochs: 4
  q_lambda: 0.75421
  tuning_trials: 12
- learning_rate_schedule: cosine
  weight_decay: 0.1
  agent: ppo
  learning_rate: 0.00039227
  n_steps: 32
  n_epochs: 6
  gae_lambda: 0.64384
  tuning_trials: 12
- learning_rate_schedule: cosine
  weight_decay: 0.1
  agent: a2c
  learning_rate: 0.00035773
  n_steps: 4
  vf_coef: 0.18148
  gae_lambda: 0.64636
  tuning_trials: 12
seeds: 3
steps: 200000
evaluation:
  every: 100000.0
  episodes: 50
  max_steps: 2000
video_seconds: 0.0
