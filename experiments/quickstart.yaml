description: Three agents and random play on Space Survival, in under ten minutes on two cores
games: [space-survival]
agents: [random, ddqn, pqn, ppo]
seeds: 3
steps: 1e6
evaluation: {test_episodes: 100}
video_seconds: 15
