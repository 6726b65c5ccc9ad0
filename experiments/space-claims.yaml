# The write-up's variants and proposals, each against its final version. All learn on parallel games with our ddqn
# recipe, for 400,000 steps in place of 4,000 episodes: the agent is still improving there. As in the write-up,
# epsilon falls to 0.05 over three quarters of the run. An action lasts three frames and the network sees the rocks as a
# set, so a verdict is about a variant under our recipe, and does not show that the write-up misread its own runs.
# A gap under 700 points, about a tenth of the final version's score, counts as no difference.
description: The Space_RL write-up's variants and proposals, against its final version (about 3 core-hours)
games:
  - &final {name: final, game: space-survival, collision_weight: 1.2, evaluation: {every: 2e5, test_episodes: 100}}
  - {<<: *final, name: first-weights, hit_weight: 1.4, time_penalty: 0.5, wall_penalty: 0}
  - {<<: *final, name: second-weights, hit_weight: 1.8, collision_weight: 1.4, time_penalty: 0.4, wall_penalty: 0}
  - {<<: *final, name: one-hot, radius: one-hot}
  - {<<: *final, name: gentler, reward_scale: 0.018}
  - {<<: *final, name: time-by-score, time_penalty_by_score: true}
  - {<<: *final, name: shield-1, shield_weight: 1}
  - {<<: *final, name: six-actions, actions: 6}
  - {<<: *final, name: centre, wall_penalty: 0, centre_reward: 0.25}
  - {name: pixels, game: space-survival-pixels, frame_skip: 3}
agents:
  - {agent: random, games: [final]}
  - &ddqn
    name: ddqn
    agent: ddqn
    games: [final, first-weights, second-weights, one-hot, time-by-score, shield-1, six-actions, centre]
    epsilon_schedule: exponential-step
    exploration_fraction: 0.75
    exploration_final_eps: 0.05
    learning_rate_schedule: constant
  - {<<: *ddqn, games: [pixels], recipe: small-cnn, precision: bfloat16}
  # As in the write-up, it has half the learning rate, and epsilon falls three times as fast.
  - {<<: *ddqn, name: ddqn-gentler, games: [gentler], learning_rate: 1e-3, exploration_fraction: 0.25}
  - {<<: *ddqn, name: prioritized, games: [final], prioritized: true}
  - {<<: *ddqn, name: linear-epsilon, games: [final], epsilon_schedule: linear}
  - {name: adaptive-epsilon, agent: ddqn, games: [final], learning_rate_schedule: constant,
     epsilon_schedule: adaptive, epsilon_window: 10, exploration_final_eps: 0.05}
  - {<<: *ddqn, name: falling-rate, games: [final], learning_rate_schedule: linear}
seeds: auto
settle: {max_seeds: 40, margin: 700}
evaluation: {deterministic: true}
steps: 4e5
video_seconds: 0
claims:
  - &beats {claim: The final reward weights beat the first, by: Space_RL, of: final / ddqn, against: first-weights,
            margin: 700}
  - {<<: *beats, claim: The final reward weights beat the second, against: second-weights}
  - {<<: *beats, claim: The radius is better as a number than one-hot, against: one-hot}
  - {<<: *beats, claim: The final version beats a lower rate with smaller rewards, against: gentler}
  - {<<: *beats, claim: A fixed time penalty beats one that grows with the score, against: time-by-score}
  - {<<: *beats, claim: A shield weight of 1.4 beats 1.0, against: shield-1}
  - {<<: *beats, claim: Four actions beat six, against: six-actions}
  - {<<: *beats, claim: Prioritized replay does harm, against: prioritized}
  - {claim: From pixels it stays within 300 points of random play, by: Space_RL, of: pixels, against: random, below: 300}
  - &proposal {claim: A centre reward beats the wall penalty, by: proposed in Space_RL, of: centre, against: final / ddqn,
               margin: 700}
  - {<<: *proposal, claim: Linear epsilon beats exponential, of: linear-epsilon}
  - {<<: *proposal, claim: Adaptive epsilon beats exponential, of: adaptive-epsilon}
  - {<<: *proposal, claim: A falling learning rate beats a constant one, by: proposed by DeVries and Friberg,
     of: falling-rate}
