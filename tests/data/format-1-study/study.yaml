name: released
games: [CartPole-v1]
agents:
  - {agent: qrdqn, net_arch: [4], learning_starts: 50, n_quantiles: 2, adam_epsilon: 1e-8, recipe: false}
  - {agent: ppo, net_arch: [4], precision: bfloat16, recipe: false}
seeds: 1
steps: 200
video_seconds: 0
evaluation: {every: 200, episodes: 2, test_episodes: 3}
claims: {claim: PPO is better, of: ppo, against: qrdqn}
