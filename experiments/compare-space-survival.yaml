description: All nine agents on Space Survival, on equal terms (4 core-hours)
games: [space-survival]
agents:
  - random
  - {agent: dqn, precision: bfloat16}
  - {agent: ddqn, precision: bfloat16}
  - {agent: dueling-ddqn, precision: bfloat16}
  - {agent: per-ddqn, precision: bfloat16}
  - {agent: qrdqn, adam_epsilon: 1e-8, precision: bfloat16}
  - {agent: pqn, precision: bfloat16}
  - {agent: ppo, precision: bfloat16}
  - {agent: a2c, precision: bfloat16}
seeds: 10
evaluation: {deterministic: true}  # as recorded
steps: 3e6
video_seconds: 0
