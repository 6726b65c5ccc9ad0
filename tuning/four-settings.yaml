description: The four settings that the Space_RL write-up wanted searched, starting from its own values
game: space-survival
agent: {agent: ddqn, learning_rate: 1e-4, batch_size: 64, gamma: 0.99}  # the rest is the recipe's, on parallel games
steps: 3e5
trials: 24
seeds: 2
sampler: tpe
pruner: hyperband
prune_after: 0.15
evaluation: {every: 5e4, test_episodes: 100}
video_seconds: 0
space:
  learning_rate: {low: 1e-5, high: 1e-2, log: true}
  batch_size: [64, 128, 256, 512]
  gamma: [0.9, 0.95, 0.98, 0.99, 0.995]
  max_grad_norm: {low: 0.1, high: 100, log: true}
confirm: {top: 3, seeds: 5}
