# At 400,000 steps the agent is still improving. By 3M, most variants would tie at the ceiling. A gap under 800
# points, about a tenth of the whole recipe's score, counts as no difference.
description: What makes our Space Survival recipe win, with one part removed at a time (about 90 core-minutes)
games:
  - space-survival
  - {name: no-frame-skip, game: space-survival, frame_skip: 1}
agents:
  - {agent: random, games: [space-survival]}
  - &whole {name: whole, agent: dueling-ddqn, games: [space-survival]}
  - {<<: *whole, games: [no-frame-skip], gamma: 0.9967}  # discounts a frame alike
  - {<<: *whole, name: no-double, double: false}
  - {<<: *whole, name: no-dueling, agent: ddqn}
  - {<<: *whole, name: one-step, n_steps: 1}
  - {<<: *whole, name: no-scaling, scale_inputs: false}
  - {<<: *whole, name: no-set-encoder, network: mlp}
  # It makes the same updates, one for every 128 steps.
  - {<<: *whole, name: one-game, n_envs: 1, train_freq: 128}
seeds: auto
settle: {max_seeds: 40, margin: 800}
evaluation: {every: 5e4, episodes: 10, test_episodes: 100, deterministic: true}
steps: 4e5
video_seconds: 0
claims:
  - &helps {claim: Double Q-learning helps, of: space-survival / whole, against: no-double, margin: 800}
  - {<<: *helps, claim: The dueling head helps, against: no-dueling}
  - {<<: *helps, claim: Three-step returns help, against: one-step}
  - {<<: *helps, claim: Frame skip helps at equal steps, against: no-frame-skip}
  - {<<: *helps, claim: Scaling the inputs helps, against: no-scaling}
  - {<<: *helps, claim: The set encoder helps, against: no-set-encoder}
  - {<<: *helps, claim: Parallel games help at equal steps, against: one-game}
  - {<<: *helps, claim: Parallel games help at equal CPU time, against: one-game, measure: equal-cpu}
