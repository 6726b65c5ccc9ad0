# A winner of the every-agent search replaces its recipe if its mean on the last validation is over 100 points higher.
# Games end at 10,000 points, so a recipe that reaches that cannot be beaten, and its winner is not run.
# The recipes of ddqn and ppo are in space-recipes.
description: Six of Space Survival's recipes at the game's full budget
games: [space-survival]
agents:
  - {agent: dqn, precision: bfloat16}
  - {agent: dueling-ddqn, precision: bfloat16}
  - {agent: per-ddqn, precision: bfloat16}
  - {agent: qrdqn, adam_epsilon: 1e-8, precision: bfloat16}
  - {agent: pqn, precision: bfloat16}
  - {agent: a2c, precision: bfloat16}
seeds: 3
evaluation: {deterministic: true}  # as recorded
video_seconds: 0
