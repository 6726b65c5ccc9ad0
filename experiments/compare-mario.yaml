description: The DQN family against PPO and A2C on Mario, on equal terms (2 core-hours)
games: [{name: mario, game: mario-aided}]
agents: [random, dqn, pqn, ppo, a2c]
seeds: [3, 4, 5]  # the aids were developed on 0, 1 and 50
evaluation: {deterministic: true}  # as recorded
steps: 5e5
video_seconds: 0
