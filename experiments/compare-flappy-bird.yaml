description: The DQN family against PPO and A2C on Flappy Bird, on equal terms (4 core-hours)
games: [{name: flappy-bird, game: flappy-bird-aided}]
agents: [random, dqn, ddqn, pqn, ppo, a2c]
seeds: 5
evaluation: {deterministic: true}  # as recorded
steps: 1e6
video_seconds: 0
