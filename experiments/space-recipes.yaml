description: The ddqn and ppo recipes on Space Survival at the game's default budget
games: [space-survival]
agents: [random, ddqn, ppo]
seeds: 5
evaluation: {deterministic: true}  # as recorded
