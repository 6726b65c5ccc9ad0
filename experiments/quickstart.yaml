# These three differ enough for a quick answer. ppo is close to ddqn, so adding it takes several times the seeds.
description: Three agents and random play on Space Survival, until one leads or they tie (a few minutes on two cores)
games: [space-survival]
agents: [random, ddqn, pqn, a2c]
seeds: auto
steps: 5e5
evaluation: {every: 1e5, episodes: 16, test_episodes: 100}
video_seconds: 15
