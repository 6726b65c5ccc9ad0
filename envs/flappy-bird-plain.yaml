description: Flappy Bird in plain gray frames, with no aid
game: flappy-bird
recipe: pixels
reward_scale: 1
steps: 1e6
