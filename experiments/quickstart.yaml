description: Four agents and random play on Space Survival, in a few minutes
games: [space-survival]
agents: [random, ddqn, pqn, ppo, a2c]
seeds: 3
steps: 1.2e6
evaluation: {test_episodes: 100}
video_seconds: 15
