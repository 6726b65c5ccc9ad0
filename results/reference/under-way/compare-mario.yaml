# Every agent gets a million steps of plain frames, and its settings from the recipe that any image game gets. A gap under
# a tenth of the best agent's gain over random play is a tie, and no agent gets more than 10 seeds.
description: The DQN family against PPO and A2C on Mario, from plain pixels (about 8 core-hours)
games: [mario-plain]
agents: [random, dqn, rainbow, lambda-dqn, pqn, ppo, a2c]
seeds: auto
settle: {max_seeds: 10, margin: 10%}
steps: 1e6
evaluation: {every: 2e5}
video_seconds: 0
reuse: [results/one-recipe]
