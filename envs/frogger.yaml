description: Cross the road and the river, from pixels (Atari 2600)
game: frogger
reward_transform: sqrt  # a frog brought home is worth about 50 rows, and would swamp them
episode_per_life: true
steps: 7e5
target_score: 45
published:
  - {label: DeVries and Friberg, score: 15, source: "Resource-Restricted Deep Reinforcement Learning (2021)"}
  - {label: frogger-dqn-lab, score: 122.2, source: "github.com/AlejoMoncada/frogger-dqn-lab, after 5M steps"}
