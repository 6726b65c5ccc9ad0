description: PQN on Flappy Bird, with its exploration and the height penalty that the earlier study left open
game: flappy-bird
agent: pqn
steps: 3e5
trials: 16
seeds: 1
pruner: halving
prune_after: 0.3
objective: mean  # one validation of this game is mostly luck
evaluation: {every: 5e4, max_steps: 2000, test_episodes: 30}
video_seconds: 0
space:
  learning_rate: {low: 1e-4, high: 3e-3, log: true}
  gamma: [0.9, 0.95, 0.97, 0.99]
  q_lambda: {low: 0.5, high: 0.95}
  exploration_initial_eps: [0.1, 0.3, 1.0]
  exploration_final_eps: {low: 0.001, high: 0.03, log: true}
  height_penalty: [0, 0.01, 0.05]
confirm: {top: 2, seeds: 3}
