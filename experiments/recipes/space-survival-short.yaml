# For about 200,000 steps. Each agent has its winner of tuning/space-agents.yaml.
all:
  network: set
  activation: relu

dqn:
  <<: &replay
    n_envs: 128
    batch_size: 512
    buffer_size: 500_000
    learning_starts: 4000
    exploration_fraction: 0.1
    exploration_final_eps: 0.01
    tuning_trials: 20
  learning_rate: 4.5092e-3
  target_update_interval: 14_450
  exploration_fraction: 0.37469

ddqn:
  <<: *replay
  learning_rate: 5.0252e-3
  gamma: 0.98
  target_update_interval: 37_338
  exploration_fraction: 0.37749

dueling-ddqn:
  <<: *replay
  learning_rate: 3.6309e-3
  gamma: 0.98
  target_update_interval: 11_517
  exploration_fraction: 0.29009

per-ddqn:
  <<: *replay
  learning_rate: 4.3934e-3
  gamma: 0.98
  target_update_interval: 25_993
  exploration_fraction: 0.23894

rainbow:
  <<: *replay
  batch_size: 256
  learning_rate: 3.1299e-3
  gamma: 0.97
  n_steps: 5
  target_update_interval: 10_860
  noisy_sigma: 0.21364

qrdqn:
  <<: *replay
  learning_rate: 4e-3
  target_update_interval: 3200

lambda-dqn:
  n_envs: 128
  train_freq: 8
  batch_size: 512
  gradient_steps: 8
  learning_rate: 8.8399e-3
  gamma: 0.97
  q_lambda: 0.8
  action_gap: 0.3
  weight_decay: 0
  exploration_fraction: 0.38134
  exploration_final_eps: 0.01
  tuning_trials: 20

pqn:
  n_envs: 64
  n_steps: 16
  batch_size: 64
  n_epochs: 8
  dueling: true
  learning_rate: 2.622e-3
  gamma: 0.95
  q_lambda: 0.64853
  exploration_fraction: 0.16039
  exploration_final_eps: 0.01
  tuning_trials: 20

ppo:
  <<: &ppo {n_envs: 64, n_steps: 16, ent_coef: 0.05, share_features_extractor: true, tuning_trials: 20}
  batch_size: 128
  n_epochs: 4
  learning_rate: 3.8716e-3
  gamma: 0.97
  gae_lambda: 0.61699

recurrent-ppo:
  <<: *ppo
  batch_size: 256
  n_epochs: 8
  learning_rate: 3.037e-3
  gamma: 0.95
  gae_lambda: 0.84696

a2c:
  n_envs: 32
  n_steps: 16
  learning_rate: 8.8176e-4
  gamma: 0.995
  gae_lambda: 0.80476
  ent_coef: 0.02
  vf_coef: 0.19773
  normalize_advantage: true
  use_rms_prop: false
  share_features_extractor: true
  tuning_trials: 20

trpo:
  n_envs: 16
  n_steps: 64
  batch_size: 512
  learning_rate: 4e-3
  gamma: 0.98
  gae_lambda: 0.7
  n_critic_updates: 5
  cg_max_steps: 10
  tuning_trials: 20
