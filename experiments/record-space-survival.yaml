# The agent was chosen on seeds 0 to 4, where it had the highest mean.
description: Our best agent on Space Survival, against a target of 99% won (40 core-minutes)
games: [space-survival]
agents: [{agent: dueling-ddqn, precision: bfloat16}]
seeds: [5, 6, 7, 8, 9, 10, 11, 12, 13, 14]
evaluation: {deterministic: true}  # as recorded
steps: 3e6
video_seconds: 0
reuse: [results/compare-space-survival]
