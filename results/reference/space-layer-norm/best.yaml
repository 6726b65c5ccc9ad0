name: space-layer-norm-best
description: "Won the search's confirmation: dqn trial-18, ddqn trial-14, dueling-ddqn trial-15, per-ddqn recipe, rainbow recipe, qrdqn trial-12, lambda-dqn trial-1, pqn trial-18, ppo trial-19, recurrent-ppo trial-19, a2c trial-1, trpo trial-7"
games:
- game: space-survival
agents:
- agent: dqn
  layer_norm: true
  learning_rate: 0.0047283
  target_update_interval: 8284
  learning_starts: 4000
  gamma: 0.98
  batch_size: 512
  n_steps: 1
  exploration_fraction: 0.28125
  tuning_trials: 20
- agent: ddqn
  layer_norm: true
  learning_rate: 0.0059688
  target_update_interval: 6105
  learning_starts: 4000
  gamma: 0.98
  batch_size: 512
  n_steps: 3
  exploration_fraction: 0.3585
  tuning_trials: 20
- agent: dueling-ddqn
  layer_norm: true
  learning_rate: 0.0034879
  target_update_interval: 1356
  learning_starts: 4000
  gamma: 0.97
  batch_size: 512
  n_steps: 5
  exploration_fraction: 0.085518
  tuning_trials: 20
- agent: per-ddqn
  layer_norm: true
  learning_rate: 0.004
  target_update_interval: 3200
  learning_starts: 4000
  gamma: 0.99
  batch_size: 512
  n_steps: 3
  exploration_fraction: 0.1
  tuning_trials: 20
- agent: rainbow
  layer_norm: true
  learning_rate: 0.004
  target_update_interval: 3200
  learning_starts: 4000
  gamma: 0.99
  batch_size: 512
  n_steps: 3
  noisy_sigma: 0.5
  tuning_trials: 20
- agent: qrdqn
  layer_norm: true
  learning_rate: 0.0061606
  target_update_interval: 3634
  learning_starts: 4000
  gamma: 0.99
  batch_size: 512
  n_steps: 3
  exploration_fraction: 0.14895
  tuning_trials: 20
- agent: lambda-dqn
  n_envs: 128
  train_freq: 8
  batch_size: 512
  gradient_steps: 8
  learning_rate: 0.0088399
  q_lambda: 0.8
  exploration_fraction: 0.38134
  exploration_final_eps: 0.01
  gamma: 0.97
  action_gap: 0.3
  weight_decay: 0.0
  tuning_trials: 20
- layer_norm: true
  n_envs: 64
  n_steps: 16
  batch_size: 64
  learning_rate: 0.0027106
  agent: pqn
  gamma: 0.99
  n_epochs: 8
  q_lambda: 0.34969
  exploration_fraction: 0.10361
  tuning_trials: 20
- layer_norm: true
  n_envs: 64
  n_steps: 16
  batch_size: 256
  learning_rate: 0.0061355
  agent: ppo
  gamma: 0.98
  n_epochs: 4
  gae_lambda: 0.67214
  ent_coef: 0.02
  tuning_trials: 20
- layer_norm: true
  n_envs: 64
  n_steps: 16
  batch_size: 256
  learning_rate: 0.0017142
  agent: recurrent-ppo
  gamma: 0.99
  n_epochs: 8
  gae_lambda: 0.56804
  ent_coef: 0.01
  tuning_trials: 20
- agent: a2c
  layer_norm: true
  n_envs: 32
  learning_rate: 0.0088399
  gamma: 0.97
  n_steps: 16
  vf_coef: 0.39963
  gae_lambda: 0.60512
  ent_coef: 0.0
  tuning_trials: 20
- agent: trpo
  layer_norm: true
  n_envs: 16
  n_steps: 256
  batch_size: 512
  learning_rate: 0.0017225
  gamma: 0.98
  gae_lambda: 0.85202
  n_critic_updates: 5
  cg_max_steps: 10
  target_kl: 0.012636
  tuning_trials: 20
seeds: 3
steps: 200000
evaluation:
  every: 200000.0
  episodes: 50
  test_episodes: 100
video_seconds: 0.0
