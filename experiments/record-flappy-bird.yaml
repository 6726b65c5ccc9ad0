# Developed on seed 50. Most crashes miss a gap by a pixel or two, so the frames follow the bird and show only what is
# near it: a gap's edge then lies in the same place whenever the bird is as far from it.
description: Our best agent on Flappy Bird, against a target of 300 pipes (45 core-minutes)
games:
  - {game: flappy-bird, follow_bird: true, crop: [118, 286, 48, 256], size: 52}
agents:
  - {agent: pqn, learning_rate_hold: 0}
seeds: 3
steps: 3e6
video_seconds: 0
