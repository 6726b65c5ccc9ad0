description: Space Survival from pixels, the write-up's first version
game: space-survival-pixels
reward_scale: 0.03
steps: 1e6
evaluation:
  max_steps: 60_000
