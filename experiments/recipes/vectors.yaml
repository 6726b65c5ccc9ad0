# For a game with no recipe of its own, whose observations are numbers and whose actions are not continuous.
a2c:
  <<: &shared  # the same body and inputs for all, so that they meet on equal terms
    net_arch: [64, 64]
    activation: relu
    layer_norm: true
    normalize: true
    n_envs: 16
    gamma: 0.995
    learning_rate: 3e-3
  n_envs: 8
  n_steps: 5
  learning_rate: 2e-3
  gae_lambda: 1
  ent_coef: 0.001

ppo:
  <<: *shared
  n_steps: 64
  batch_size: 256
  n_epochs: 10
  ent_coef: 0.01

dqn: &replay
  <<: *shared
  longest_random_run: 100  # dithering never reaches a goal such as MountainCar's
  exploration_fraction: 0.3
  batch_size: 256
  target_update_interval: 320  # 20 updates
ddqn: *replay
dueling-ddqn: *replay
per-ddqn: *replay
qrdqn: *replay

lambda-dqn:
  <<: *shared
  longest_random_run: 100
  exploration_fraction: 0.3
  learning_starts: 1000
  learning_rate: 2e-3
  batch_size: 256
  gradient_steps: 16

pqn:
  <<: *shared
  longest_random_run: 100
  exploration_fraction: 0.5
  gamma: 0.99
  n_steps: 16
  q_lambda: 0.65
