description: Shoot rocks and survive to 10,000 points, from 51 numbers
game: space-survival
frame_skip: 3
reward_scale: 0.03  # brings values near 1
collision_weight: 3.6  # three times the write-up's, which rewards risks that lose about one game in twenty
steps: 3e6
evaluation:
  episodes: 20
  test_episodes: 200
  max_steps: 60_000  # the game's own limit, even at one frame per step
target_score: 3405
published:
  - {label: Space_RL, score: 3405, source: "KendellHsu, Space_RL write-up: its best checkpoint, on 10 games"}
