name: space-agents-best
description: "Won the search's confirmation: dqn trial-13, ddqn trial-10, dueling-ddqn trial-15, per-ddqn trial-12, rainbow trial-12, qrdqn recipe, lambda-dqn trial-1, pqn trial-13, ppo trial-14, recurrent-ppo trial-18, a2c trial-4, trpo recipe"
games:
- game: space-survival
agents:
- agent: dqn
  learning_rate: 0.0045092
  target_update_interval: 14450
  learning_starts: 4000
  gamma: 0.99
  batch_size: 512
  n_steps: 3
  exploration_fraction: 0.37469
  tuning_trials: 20
- agent: ddqn
  learning_rate: 0.0050252
  target_update_interval: 37338
  learning_starts: 4000
  gamma: 0.98
  batch_size: 512
  n_steps: 3
  exploration_fraction: 0.37749
  tuning_trials: 20
- agent: dueling-ddqn
  learning_rate: 0.0036309
  target_update_interval: 11517
  learning_starts: 4000
  gamma: 0.98
  batch_size: 512
  n_steps: 3
  exploration_fraction: 0.29009
  tuning_trials: 20
- agent: per-ddqn
  learning_rate: 0.0043934
  target_update_interval: 25993
  learning_starts: 4000
  gamma: 0.98
  batch_size: 512
  n_steps: 3
  exploration_fraction: 0.23894
  tuning_trials: 20
- agent: rainbow
  learning_rate: 0.0031299
  target_update_interval: 10860
  learning_starts: 4000
  gamma: 0.97
  batch_size: 256
  n_steps: 5
  noisy_sigma: 0.21364
  tuning_trials: 20
- agent: qrdqn
  learning_rate: 0.004
  target_update_interval: 3200
  learning_starts: 4000
  gamma: 0.99
  batch_size: 512
  n_steps: 3
  exploration_fraction: 0.1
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
- n_envs: 64
  n_steps: 16
  batch_size: 64
  learning_rate: 0.002622
  agent: pqn
  gamma: 0.95
  n_epochs: 8
  q_lambda: 0.64853
  exploration_fraction: 0.16039
  tuning_trials: 20
- n_envs: 64
  n_steps: 16
  batch_size: 128
  learning_rate: 0.0038716
  agent: ppo
  gamma: 0.97
  n_epochs: 4
  gae_lambda: 0.61699
  ent_coef: 0.05
  tuning_trials: 20
- n_envs: 64
  n_steps: 16
  batch_size: 256
  learning_rate: 0.003037
  agent: recurrent-ppo
  gamma: 0.95
  n_epochs: 8
  gae_lambda: 0.84696
  ent_coef: 0.05
  tuning_trials: 20
- agent: a2c
  n_envs: 32
  learning_rate: 0.00088176
  gamma: 0.995
  n_steps: 16
  vf_coef: 0.19773
  gae_lambda: 0.80476
  ent_coef: 0.02
  tuning_trials: 20
- agent: trpo
  n_envs: 16
  n_steps: 64
  batch_size: 512
  learning_rate: 0.004
  gamma: 0.98
  gae_lambda: 0.7
  n_critic_updates: 5
  cg_max_steps: 10
  target_kl: 0.01
  tuning_trials: 20
seeds: 3
steps: 200000
evaluation:
  every: 200000.0
  episodes: 50
  test_episodes: 100
video_seconds: 0.0
