# Developed on seeds 0, 1 and 50. The recorded runs trained under the name record-mario, which they give as their source.
description: A replay agent on Mario 1-1, on other seeds than it was developed on (100 core-minutes)
games: [{name: mario, game: mario-aided, emulator: stable-retro}]
agents:
  - {agent: dueling-ddqn, learning_rate_hold: 0.3}
seeds: [3, 4, 5]
evaluation: {deterministic: true}  # as recorded
steps: 7e5
video_seconds: 0
