all:
  network: set
  activation: relu

dqn: &replay
  n_envs: 128
  batch_size: 512  # one update per vector step: each transition is replayed 4 times
  buffer_size: 500_000
  learning_starts: 10_000
  learning_rate: 2e-3
  target_update_interval: 12_800  # 100 updates
  exploration_fraction: 0.1
  exploration_final_eps: 0.01
ddqn: *replay
dueling-ddqn: *replay
per-ddqn: *replay
qrdqn: *replay

pqn:
  n_envs: 128
  n_steps: 16
  batch_size: 512
  n_epochs: 3
  dueling: true
  learning_rate: 2e-3
  exploration_fraction: 0.1
  exploration_final_eps: 0.01

# With a longer horizon or less entropy, these two often settle for standing still and firing.
ppo:
  n_envs: 128
  n_steps: 32
  batch_size: 512
  n_epochs: 3
  learning_rate: 3e-3
  gamma: 0.98
  gae_lambda: 0.7
  ent_coef: 0.02
  share_features_extractor: true

a2c:
  n_envs: 64
  n_steps: 4
  learning_rate: 2e-3
  gamma: 0.98
  gae_lambda: 0.6
  ent_coef: 0.03
  normalize_advantage: true
  use_rms_prop: false
  share_features_extractor: true
