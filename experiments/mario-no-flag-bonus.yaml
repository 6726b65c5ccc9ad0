description: The agent of mario-dueling-ddqn without its bonus at the flag (70 core-minutes)
games: [{name: mario, game: mario-aided, flag_bonus: 0, emulator: stable-retro}]
agents:
  - {agent: dueling-ddqn, learning_rate_hold: 0.3}
seeds: 2
evaluation: {deterministic: true}  # as recorded
steps: 7e5
video_seconds: 0
