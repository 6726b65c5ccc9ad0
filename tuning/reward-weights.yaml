description: The reward weights that the Space_RL write-up set by hand, judged by the game's own score
game: space-survival
agent: ddqn
steps: 3e5
trials: 20
seeds: 2
pruner: hyperband
prune_after: 0.3  # the weights make little difference early on
evaluation: {every: 1e5, test_episodes: 100}
video_seconds: 0
space:
  hit_weight: {low: 0.2, high: 3.2, log: true}
  collision_weight: {low: 0.6, high: 12, log: true}
  shield_weight: {low: 0, high: 3}
  time_penalty: {low: 0, high: 0.5}
  wall_penalty: {low: 0, high: 1}
  centre_reward: {low: 0, high: 0.5}
confirm: {top: 2, seeds: 5}
