# One set of settings on small-cnn, with plain rewards. The study space-claims uses it.
all:
  network: auto
  layer_norm: true
  activation: relu
  learning_rate_hold: 0.5

dqn: &replay
  n_envs: 32
  batch_size: 128  # one update per vector step: each transition is replayed 4 times
  buffer_size: 1e6
  learning_starts: 10_000
  learning_rate: 3e-4
  target_update_interval: 8000
  exploration_fraction: 0.1
  exploration_final_eps: 0.01
ddqn: *replay
dueling-ddqn: *replay
per-ddqn: *replay
qrdqn: *replay

pqn:
  n_envs: 32
  n_steps: 32
  batch_size: 128
  n_epochs: 2
  dueling: true
  learning_rate: 5e-4
  exploration_fraction: 0.1
  exploration_final_eps: 0.01

ppo:
  n_envs: 32
  n_steps: 32
  batch_size: 128
  n_epochs: 2
  learning_rate: 5e-4
  ent_coef: 0.01
  gae_lambda: 0.9
  share_features_extractor: true

a2c:
  n_envs: 32
  n_steps: 4
  learning_rate: 5e-4
  ent_coef: 0.01
  use_rms_prop: false
  share_features_extractor: true
