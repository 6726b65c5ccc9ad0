description: The DQN family against PPO and A2C on Mario, on equal terms (3 core-hours)
games: [mario]
agents: [random, dqn, pqn, ppo, a2c]
seeds: 3
steps: 5e5
video_seconds: 0
