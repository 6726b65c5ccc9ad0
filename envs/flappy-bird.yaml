description: Fly through the pipes, from pixels
game: flappy-bird
reward_scale: 0.5
steps: 1.5e6
evaluation:
  max_steps: 60_000  # leaves room for all 1,000 pipes at any frame skip
target_score: 50
published:
  - {label: DeVries and Friberg, score: 1, source: "Resource-Restricted Deep Reinforcement Learning (2021), under harder rules"}
  - {label: RLchallenge, score: 116.2, source: "github.com/SupaeroDataScience/RLchallenge, on another clone of the game"}
