# Developed on seed 50.
description: Our best agent on Frogger, against a target of 125 points (60 core-minutes)
games: [{name: frogger, game: frogger-aided}]
agents:
  - agent: dueling-ddqn
    learning_rate: 5e-4
    learning_rate_hold: 0.3
    target_update_interval: 3200
    exploration_fraction: 0.05
seeds: 3
evaluation: {deterministic: true}  # as recorded
steps: 7e5
video_seconds: 0
