description: Frogger in plain gray frames, with no aid
game: frogger
recipe: pixels
highlight: none
reward_transform: none
episode_per_life: false
steps: 1e6
