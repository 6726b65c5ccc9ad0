# Developed on seed 50.
description: Our best agent on Flappy Bird, against a target of 300 pipes (45 core-minutes)
games: [{name: flappy-bird, game: flappy-bird-aided}]
agents:
  - {agent: pqn, learning_rate_hold: 0}
seeds: 3
evaluation: {deterministic: true}  # as recorded
steps: 3e6
video_seconds: 0
