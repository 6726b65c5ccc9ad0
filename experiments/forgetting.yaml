# The learning rate is constant, as in the earlier studies: one that falls to zero would hide forgetting.
# PQN differs in more than the replay: it has no target network. On Space Survival it also has LayerNorm, and gets
# three times the steps, which it needs to reach a peak that it could fall from.
# Every run has ten validations, so none has more chances at a peak than another. Flappy Bird has frames of 42 pixels.
# The recorded runs trained on three processors, and precision follows the processor. Seeds 0, 3 and 4 on Space Survival
# had bfloat16, as did one or two seeds of each agent on Flappy Bird. So CPU times do not compare, and memory is rough.
description: Catastrophic forgetting against replay size, with PQN as the case with no replay (3 to 6 core-hours)
games:
  - {game: space-survival, seeds: 5}
  - {game: flappy-bird, seeds: 3, size: 42}
agents:
  - {agent: ddqn, precision: bfloat16, learning_rate_schedule: constant, vary: {buffer_size: [1e3, 1e4, 3e4, 6e4, 1e6]}}
  - &pqn {agent: pqn, precision: bfloat16, games: [flappy-bird], learning_rate_schedule: constant, dueling: false}
  - {<<: *pqn, games: [space-survival], steps: 3e6}
steps: 1e6
evaluation: {episodes: 20, deterministic: true}
video_seconds: 0
claims:
  - claim: On Space Survival, a replay of 10,000 forgets more than one of a million
    measure: fall
    of: space-survival / ddqn-buffer_size=10000
    against: &space-survival space-survival / ddqn-buffer_size=1000000
  - {claim: "On Space Survival, PQN forgets more than a replay of a million", measure: fall, of: space-survival / pqn, against: *space-survival}
  - {claim: "On Space Survival, a million learns better than 30,000", measure: curve, of: *space-survival, against: space-survival / ddqn-buffer_size=30000}
  - claim: On Flappy Bird, a replay of 10,000 forgets more than one of a million
    measure: fall
    of: flappy-bird / ddqn-buffer_size=10000
    against: &flappy-bird flappy-bird / ddqn-buffer_size=1000000
  - {claim: "On Flappy Bird, PQN forgets more than a replay of a million", measure: fall, of: flappy-bird / pqn, against: *flappy-bird}
  - {claim: "On Flappy Bird, a million scores more than 30,000", of: *flappy-bird, against: flappy-bird / ddqn-buffer_size=30000}
