# Every warm run starts from the same model, the first seed of one-recipe on 1-1. So the verdicts are about that model,
# and the million steps that it cost are not taken from the warm runs' budget. Both sides use the recipe unchanged.
description: Whether a model trained on Mario 1-1 helps on 4-1 (about 1 core-hour)
games: [{name: mario-4-1, game: mario-plain, level: 4-1}]
agents:
  - random
  - {name: afresh, agent: lambda-dqn}
  - {name: from-1-1, agent: lambda-dqn, start_from: mario-plain}
seeds: auto
settle: {max_seeds: 5}
steps: 2e5
evaluation: {every: 4e4}
claims:
  - {claim: Starting from 1-1 ends higher on 4-1, of: from-1-1, against: afresh}
  - {claim: Starting from 1-1 learns 4-1 sooner, of: from-1-1, against: afresh, measure: curve}
