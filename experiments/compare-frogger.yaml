description: The DQN family against PPO and A2C on Frogger, on equal terms (5 core-hours)
games: [{name: frogger, game: frogger-aided}]
agents: [random, dqn, pqn, ppo, a2c]
seeds: 3
evaluation: {deterministic: true}  # as recorded
steps: 5e5
video_seconds: 0
