name: every-agent-best
description: "Won the search's confirmation: dqn trial-7, ddqn trial-7, dueling-ddqn trial-6, per-ddqn trial-6, qrdqn trial-6, pqn trial-10, ppo trial-10, a2c recipe"
games:
- game: space-survival
agents:
- agent: dqn
  learning_rate: 0.0054489
  gamma: 0.99
  batch_size: 512
  n_steps: 3
  target_update_interval: 6669
  exploration_fraction: 0.11498
  tuning_trials: 12
- agent: ddqn
  learning_rate: 0.0054489
  gamma: 0.99
  batch_size: 512
  n_steps: 3
  target_update_interval: 6669
  exploration_fraction: 0.11498
  tuning_trials: 12
- agent: dueling-ddqn
  learning_rate: 0.0072914
  gamma: 0.99
  batch_size: 512
  n_steps: 3
  target_update_interval: 364
  exploration_fraction: 0.035714
  tuning_trials: 12
- agent: per-ddqn
  learning_rate: 0.0072914
  gamma: 0.99
  batch_size: 512
  n_steps: 3
  target_update_interval: 364
  exploration_fraction: 0.035714
  tuning_trials: 12
- agent: qrdqn
  learning_rate: 0.0072914
  gamma: 0.99
  batch_size: 512
  n_steps: 3
  target_update_interval: 364
  exploration_fraction: 0.035714
  tuning_trials: 12
- agent: pqn
  learning_rate: 0.002459
  gamma: 0.995
  batch_size: 256
  n_epochs: 4
  q_lambda: 0.33326
  exploration_fraction: 0.12052
  tuning_trials: 12
- agent: ppo
  learning_rate: 0.0060696
  gamma: 0.95
  batch_size: 256
  n_epochs: 2
  gae_lambda: 0.59415
  ent_coef: 0.05
  tuning_trials: 12
- agent: a2c
  learning_rate: 0.002
  gamma: 0.98
  n_steps: 4
  vf_coef: 0.5
  gae_lambda: 0.6
  ent_coef: 0.03
  tuning_trials: 12
seeds: 3
steps: 300000
evaluation:
  every: 100000.0
  test_episodes: 100
video_seconds: 0.0
