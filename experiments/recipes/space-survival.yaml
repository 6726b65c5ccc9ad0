all:
  network: set
  activation: relu
  precision: bfloat16

dqn: &replay
  n_envs: 128
  batch_size: 512  # one update per vector step: each transition is replayed 4 times
  buffer_size: 500_000
  learning_starts: 10_000
  learning_rate: 2e-3
  target_update_interval: 25_600  # 200 updates
  exploration_fraction: 0.1
  exploration_final_eps: 0.01
ddqn: *replay
dueling-ddqn: *replay
per-ddqn: *replay
qrdqn: *replay

pqn:
  n_envs: 256
  n_steps: 32
  batch_size: 1024
  n_epochs: 2
  learning_rate: 2e-3
  exploration_fraction: 0.1
  exploration_final_eps: 0.01

ppo:
  n_envs: 256
  n_steps: 32
  batch_size: 1024
  n_epochs: 2
  learning_rate: 3e-3
  gae_lambda: 0.9
  ent_coef: 0.005
  share_features_extractor: true

a2c:
  n_envs: 64
  n_steps: 8
  learning_rate: 1e-3
  gae_lambda: 0.9
  ent_coef: 0.005
  use_rms_prop: false
  share_features_extractor: true
