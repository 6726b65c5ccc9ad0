# The agents are still improving at this budget. By 3M steps, ddqn and ppo all but always win.
description: Three agents and random play on Space Survival, until one leads or they tie (a few minutes on two cores)
games: [space-survival]
agents: [random, ddqn, pqn, ppo]
seeds: auto
steps: 3e5
evaluation: {every: 5e4, episodes: 16, test_episodes: 100}
video_seconds: 15
