description: The ddqn and ppo recipes on Space Survival at the game's default budget
games: [space-survival]
agents: [random, {agent: ddqn, precision: bfloat16}, {agent: ppo, precision: bfloat16}]
seeds: 5
evaluation: {deterministic: true}  # as recorded
