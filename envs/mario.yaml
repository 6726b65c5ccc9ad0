description: Reach the flag of Super Mario Bros 1-1, from pixels
game: mario
reward_scale: 0.05
steps: 8e5
target_score: 2000
published:
  - {label: DeVries and Friberg, score: 658.88, source: "Resource-Restricted Deep Reinforcement Learning (2021)"}
