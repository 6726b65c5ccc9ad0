# Each agent has what lambda-dqn's recipe has that applies to it: the body, the rewards, gamma, the schedule and weight
# decay, and for Q-learners shifts and random runs. Four settings each are searched. Gamma and the amount of exploration
# are not, since Flappy Bird alone would choose them badly for other games. No trial learns from a transition more often
# than lambda-dqn does, which is six times. The recipe holds the winners, so each entry states where the search began.
description: The same search for each of lambda-dqn's rivals, on plain Flappy Bird (about 4.5 core-hours)
game: flappy-bird-plain
agent:
  - &replay
    agent: dqn
    tuning_trials: 0
    learning_rate: 3e-4
    n_steps: 3
    target_update_interval: 8000
    space:
      learning_rate: &rate {low: 2e-4, high: 3e-3, log: true}
      batch_size: [64, 128, 192]
      n_steps: [3, 5, 10]
      target_update_interval: {low: 500, high: 8000, log: true}
  - {<<: *replay, agent: rainbow}
  - agent: pqn
    <<: &rollouts {tuning_trials: 0, learning_rate: 5e-4, n_steps: 32, n_epochs: 2}
    q_lambda: 0.8
    space:
      learning_rate: *rate
      n_steps: &rollout [16, 32, 64]
      n_epochs: &passes [2, 3, 4, 6]
      q_lambda: &trace {low: 0.6, high: 0.95}
  - agent: ppo
    <<: *rollouts
    gae_lambda: 0.9
    space: {learning_rate: *rate, n_steps: *rollout, n_epochs: *passes, gae_lambda: *trace}
  - agent: a2c
    tuning_trials: 0
    learning_rate: 5e-4
    vf_coef: 0.5
    gae_lambda: 0.95
    space: {learning_rate: *rate, n_steps: [2, 4, 8, 16], vf_coef: {low: 0.1, high: 1, log: true}, gae_lambda: *trace}
steps: 2e5
trials: 12
seeds: 1
pruner: none  # a high rate shows its worth only at the end, once it has fallen
evaluation: {every: 1e5, episodes: 50, max_steps: 2000}
video_seconds: 0
confirm: {top: 2, seeds: 3}
