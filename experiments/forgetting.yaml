# The learning rate is constant, as in the earlier studies: one that falls to zero would hide forgetting.
# PQN differs in more than the replay: it has no target network. On Space Survival it also has LayerNorm, and gets
# three times the steps, which it needs to reach a peak that it could fall from.
# Every run has ten validations, so none has more chances at a peak than another. Flappy Bird has frames of 42 pixels.
# A gap counts as no difference under 1,000 points on Space Survival, about a tenth of the best score, and under 5 pipes
# on Flappy Bird, about a fifth. A pilot with 20 games a validation, too few to show a fall, was known when we set those.
description: Catastrophic forgetting against replay size, with PQN as the case with no replay (about 5 core-hours)
games:
  - space-survival
  - {game: flappy-bird, size: 42, evaluation: {episodes: 300, test_episodes: 300}}
agents:
  - {agent: ddqn, precision: float32, learning_rate_schedule: constant, vary: {buffer_size: [1e3, 1e4, 3e4, 1e6]}}
  - &pqn {agent: pqn, precision: float32, games: [flappy-bird], learning_rate_schedule: constant, dueling: false}
  - {<<: *pqn, games: [space-survival], steps: 3e6}
seeds: auto
settle: {max_seeds: 20, margin: 20%}
steps: 1e6
evaluation: {episodes: 100, deterministic: true}
video_seconds: 0
claims:
  - &space
    claim: On Space Survival, a replay of 10,000 forgets more than one of a million
    measure: fall
    of: space-survival / ddqn-buffer_size=10000
    against: &space-million space-survival / ddqn-buffer_size=1000000
    margin: 1000
  - {<<: *space, claim: "On Space Survival, PQN forgets more than a replay of a million", of: space-survival / pqn}
  - {<<: *space, claim: "On Space Survival, a million learns better than 30,000", measure: curve, of: *space-million,
     against: space-survival / ddqn-buffer_size=30000}
  - &flappy
    claim: On Flappy Bird, a replay of 10,000 forgets more than one of a million
    measure: fall
    of: flappy-bird / ddqn-buffer_size=10000
    against: &flappy-million flappy-bird / ddqn-buffer_size=1000000
    margin: 5
  - {<<: *flappy, claim: "On Flappy Bird, PQN forgets more than a replay of a million", of: flappy-bird / pqn}
  - {<<: *flappy, claim: "On Flappy Bird, a million scores more than 30,000", measure: score, of: *flappy-million,
     against: flappy-bird / ddqn-buffer_size=30000}
