# At 400,000 steps the agent is still improving. By 3M, most variants would tie at the ceiling.
description: What makes our Space Survival recipe win, with one part removed at a time (50 core-minutes)
games:
  - space-survival
  - {name: no-frame-skip, game: space-survival, frame_skip: 1}
agents:
  - {agent: random, games: [space-survival]}
  - &whole {name: whole, agent: dueling-ddqn, games: [space-survival], precision: bfloat16}
  - {<<: *whole, games: [no-frame-skip], gamma: 0.9967}  # discounts a frame alike
  - {<<: *whole, name: no-double, double: false}
  - {<<: *whole, name: no-dueling, agent: ddqn}
  - {<<: *whole, name: one-step, n_steps: 1}
  - {<<: *whole, name: no-scaling, scale_inputs: false}
  - {<<: *whole, name: no-set-encoder, network: mlp}
  # It makes the same updates, one for every 128 steps.
  - {<<: *whole, name: one-game, n_envs: 1, train_freq: 128}
seeds: 5
evaluation: {deterministic: true}  # as recorded
steps: 4e5
video_seconds: 0
claims:
  - &helps {claim: Double Q-learning helps, of: space-survival / whole, against: no-double}
  - {<<: *helps, claim: The dueling head helps, against: no-dueling}
  - {<<: *helps, claim: Three-step returns help, against: one-step}
  - {<<: *helps, claim: Frame skip helps at equal steps, against: no-frame-skip}
  - {<<: *helps, claim: Scaling the inputs helps, against: no-scaling}
  - {<<: *helps, claim: The set encoder helps, against: no-set-encoder}
  - {<<: *helps, claim: Parallel games help at equal steps, against: one-game}
  - {<<: *helps, claim: Parallel games help at equal CPU time, against: one-game, measure: equal-cpu}
