# The general recipes were chosen on Taxi, among others. The other three tasks played no part.
description: Each kind of agent with no settings, on small Gymnasium tasks (6 core-minutes)
games: [Taxi-v4, FrozenLake-v1, CliffWalking-v1, MountainCarContinuous-v0]
agents:
  - random
  - {agent: ddqn, games: &discrete [Taxi-v4, FrozenLake-v1, CliffWalking-v1]}
  - {agent: qrdqn, games: *discrete}
  - {agent: pqn, games: *discrete}
  - ppo
  - a2c
seeds: 1
evaluation: {episodes: 5, max_steps: 1000}  # CliffWalking has no time limit
video_seconds: 0
