# The agent had the highest mean on seeds 0 to 4 of the comparison, and these settings were chosen on seeds 0 and 1.
# Its plain recipe, for 1.6M steps on seeds 5 to 14, won 98.7%.
description: Our best agent on Space Survival, against a target of 99% won (6 core-minutes)
games: [space-survival]
agents:
  - {agent: dueling-ddqn, layer_norm: true, learning_rate: 3e-3, batch_size: 384, target_update_interval: 6400}
seeds: [15, 16, 17, 18, 19]
steps: 2e6
evaluation: {every: 4e5}
video_seconds: 0
