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

# An agent with tuning_trials has its winner of tuning/pixel-agents.yaml. DQN's other variants take the winner of dqn.
ddqn: &replay
  <<: &epsilon-greedy
    <<: &learner {n_envs: 32, learning_rate_schedule: cosine, weight_decay: 0.1}
    max_shift: 2
    exploration_fraction: 0.05
    exploration_final_eps: 0.02
    longest_random_run: 8
  batch_size: 128  # one update per vector step: each transition is replayed 4 times
  buffer_size: 1e6
  learning_starts: 10_000
  learning_rate: 9.1947e-4
  n_steps: 10
  target_update_interval: 5151
dqn: {<<: *replay, tuning_trials: 12}
dueling-ddqn: *replay
per-ddqn: *replay
qrdqn: *replay

rainbow:
  <<: *replay
  longest_random_run: 1  # it explores by noise
  learning_rate: 1.0097e-3
  target_update_interval: 731
  tuning_trials: 12

pqn:
  <<: *epsilon-greedy
  n_steps: 64
  batch_size: 128
  n_epochs: 4
  dueling: true
  learning_rate: 2.0141e-4
  q_lambda: 0.75421
  tuning_trials: 12

ppo:
  <<: *learner
  n_steps: 32
  batch_size: 128
  n_epochs: 6
  learning_rate: 3.9227e-4
  ent_coef: 0.01
  gae_lambda: 0.64384
  share_features_extractor: true
  tuning_trials: 12

a2c:
  <<: *learner
  n_steps: 4
  learning_rate: 3.5773e-4
  ent_coef: 0.01
  vf_coef: 0.18148
  gae_lambda: 0.64636
  use_rms_prop: false
  share_features_extractor: true
  tuning_trials: 12
