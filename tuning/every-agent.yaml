description: Every agent on Space Survival, each in its default space and with the same budget
game: space-survival
agent: [dqn, ddqn, dueling-ddqn, per-ddqn, qrdqn, pqn, ppo, a2c]
steps: 3e5
trials: 12
seeds: 1
pruner: halving  # Hyperband would split so few trials over its brackets, and prune hardly any
prune_after: 0.3
evaluation: {every: 1e5, test_episodes: 100}
video_seconds: 0
confirm: {top: 1, seeds: 3}
