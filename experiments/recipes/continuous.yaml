# For a game with no recipe of its own, whose observations are numbers and whose actions are continuous.
# ppo's settings are those of vectors.yaml. The agents for continuous actions alone keep their own.
ppo:
  <<: &shared
    net_arch: [64, 64]
    activation: relu
    layer_norm: true
    normalize: true
    n_envs: 16
  gamma: 0.995
  learning_rate: 3e-3
  n_steps: 64
  batch_size: 256
  n_epochs: 10
  ent_coef: 0.01

a2c:
  <<: *shared
  gamma: 0.95
  learning_rate: 2e-3
  n_steps: 2
  gae_lambda: 1
  ent_coef: 0.001
  normalize_advantage: true
  use_rms_prop: false
