# The aids were developed on seeds 0, 1 and 50. The agent was chosen from compare-mario, on seeds 3 to 5.
description: Our best agent on Mario 1-1, against a target of 90% clears (65 core-minutes)
games: [{name: mario, game: mario-aided}]
agents: [ppo]
seeds: [6, 7, 8]
evaluation: {deterministic: true}  # as recorded
steps: 1.5e6
video_seconds: 0
