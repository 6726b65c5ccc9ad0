description: All nine agents on Space Survival, on equal terms (4 core-hours)
games: [space-survival]
agents: [random, dqn, ddqn, dueling-ddqn, per-ddqn, {agent: qrdqn, adam_epsilon: 1e-8}, pqn, ppo, a2c]
seeds: 10
evaluation: {deterministic: true}  # as recorded
steps: 3e6
video_seconds: 0
