# For any image game with no recipe of its own. Nothing here may depend on the game.
all:
  network: motion-cnn
  layer_norm: true
  activation: relu
  normalize: true
  root_rewards: true
  lives_as_episodes: true
  gamma: 0.98
  learning_rate_hold: 0.3

lambda-dqn:
  n_envs: 32
  buffer_size: 500_000
  train_freq: 16
  batch_size: 128
  gradient_steps: 24  # each transition is replayed 6 times
  learning_rate: 1e-3
  learning_rate_schedule: cosine  # precise play comes only once the rate is low
  q_lambda: 0.9
  off_policy_trace: 0.3
  action_gap: 0.3
  reward_memory: true
  max_shift: 2
  weight_decay: 0.1
  exploration_fraction: 0.05
  exploration_final_eps: 0.02
  longest_random_run: 8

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
