# Each agent starts with what lambda-dqn's recipe has that applies to it: the body, the rewards, gamma, the schedule
# and weight decay, and for Q-learners random runs and shifts. Four settings each are searched. Gamma and the amount of
# exploration are not, since Flappy Bird alone would choose them badly for other games. No trial learns from a
# transition more often than lambda-dqn does, which is six times.
description: The same search for each of lambda-dqn's rivals, on plain Flappy Bird (about 5 core-hours)
game: flappy-bird-plain
agent:
  - agent: dqn
    <<: &q-learner
      <<: &learner {learning_rate_schedule: cosine, weight_decay: 0.1}
      longest_random_run: 8
      max_shift: 2
      exploration_fraction: 0.05
      exploration_final_eps: 0.02
    space: &replay
      learning_rate: &rate {low: 2e-4, high: 3e-3, log: true}
      batch_size: [64, 128, 192]
      n_steps: [3, 5, 10]
      target_update_interval: {low: 500, high: 8000, log: true}
  - {agent: rainbow, <<: *learner, max_shift: 2, space: *replay}
  - agent: pqn
    <<: *q-learner
    space:
      learning_rate: *rate
      n_steps: &rollout [16, 32, 64]
      n_epochs: &passes [2, 3, 4, 6]
      q_lambda: &trace {low: 0.6, high: 0.95}
  - agent: ppo
    <<: *learner
    space: {learning_rate: *rate, n_steps: *rollout, n_epochs: *passes, gae_lambda: *trace}
  - agent: a2c
    <<: *learner
    space: {learning_rate: *rate, n_steps: [2, 4, 8, 16], vf_coef: {low: 0.1, high: 1, log: true}, gae_lambda: *trace}
steps: 2e5
trials: 12
seeds: 1
pruner: none  # a high rate shows its worth only at the end, once it has fallen
evaluation: {every: 1e5, episodes: 50, max_steps: 2000}
video_seconds: 0
confirm: {top: 2, seeds: 3}
