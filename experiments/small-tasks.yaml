description: Each agent's defaults, with no recipe, on small Gymnasium tasks
games: [CartPole-v1, Acrobot-v1, Pendulum-v1]
agents:
  - random
  - {agent: ddqn, games: &discrete [CartPole-v1, Acrobot-v1]}
  - {agent: per-ddqn, games: *discrete}
  - {agent: qrdqn, adam_epsilon: 1e-8, games: *discrete}
  - {agent: pqn, games: *discrete}
  - ppo
  - a2c
  - {agent: ppo, name: ppo-short-horizon, gamma: 0.9, games: [Pendulum-v1]}
seeds: 1
evaluation: {deterministic: true}  # as recorded
video_seconds: 0
