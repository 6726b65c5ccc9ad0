# Flappy Bird under the study's own rules, with pqn in place of its DQN, which would cost several times as much.
# Every variant but skip-2-brief plays 1.6M frames, about a quarter of the study's, and discounts a frame alike.
# Random actions are uniform, as in the study. "Does not help" means that it gains less than one pipe, which
# says little unless the first claim holds. The flap is tapped, though the study may have held it through the skipped
# frames. A held flap makes long skips far harder, so those verdicts need not apply to the study's own runs.
# A gap under 2.5 pipes, a fifth of the base agent's score, counts as no difference. The first three seeds were known
# when that margin was set.
description: The claims and proposals of DeVries and Friberg, on Flappy Bird under their rules (about 13 core-hours with native bfloat16)
games:
  - &base {name: base, game: flappy-bird, rules: original, reward_scale: 0.05}
  - {<<: *base, name: skip-1, frame_skip: 1, steps: 1.6e6}
  - {<<: *base, name: skip-2, frame_skip: 2, steps: 8e5}
  - {<<: *base, name: skip-2-brief, frame_skip: 2}  # half the frames, in about the CPU time of base
  - {<<: *base, name: skip-6, frame_skip: 6, steps: 266_667}
  - {<<: *base, name: skip-10, frame_skip: 10, steps: 1.6e5}
  - {<<: *base, name: head-start, head_start: true}
  - {<<: *base, name: height-penalty, height_penalty: 1}
  - {<<: *base, name: harsh-death, death_penalty: 100}
  - {<<: *base, name: boosted-score, score_bonus: 100}
  - {<<: *base, name: held-flap, flap: held}
  - {<<: *base, name: rgb, colour: rgb}
  - {<<: *base, name: size-42, size: 42}
  - {<<: *base, name: size-64, size: 64}
  - {<<: *base, name: no-crop, crop: none}
agents:
  - {agent: random, games: [base, skip-6, skip-10]}
  - &pqn
    agent: pqn
    games: [base, head-start, height-penalty, harsh-death, boosted-score, held-flap, rgb, size-42, size-64, no-crop]
    random_action_weights: null
  - {<<: *pqn, games: [skip-1], gamma: 0.9924}
  - {<<: *pqn, games: [skip-2, skip-2-brief], gamma: 0.9849}
  - {<<: *pqn, games: [skip-6], gamma: 0.9553}
  - {<<: *pqn, games: [skip-10], gamma: 0.9267}
  # As in the study, epsilon falls through the whole run.
  - &slow {<<: *pqn, name: high-epsilon, games: [base], epsilon_schedule: exponential-step, exploration_fraction: 1,
           exploration_final_eps: 0.073}
  - {<<: *slow, name: low-epsilon, exploration_initial_eps: 0.1}
seeds: auto
settle: {max_seeds: 20, margin: 2.5}
evaluation: {deterministic: true}
steps: 4e5
video_seconds: 0
claims:
  - {claim: The base agent learns enough for a pipe to be a small margin, of: base / pqn, above: 3}
  - &claim {claim: Skip 1 learns better than skip 4, by: DeVries and Friberg, of: skip-1, against: base / pqn, margin: 2.5}
  - {<<: *claim, claim: Skip 2 learns better than skip 4, of: skip-2}
  - {<<: *claim, claim: Skip 4 beats skip 2 in the same time, of: base / pqn, against: skip-2-brief}
  - &nothing {claim: Skip 6 learns nothing, by: DeVries and Friberg, of: skip-6, against: skip-6 / random, below: 1}
  - {<<: *nothing, claim: Skip 10 learns nothing, of: skip-10, against: skip-10 / random}
  - {<<: *claim, claim: A starting epsilon of 0.1 beats 1.0, of: low-epsilon, against: high-epsilon}
  - {<<: *claim, claim: A head start helps, of: head-start}
  - {<<: *nothing, claim: A harsh death penalty does not help, of: harsh-death, against: base / pqn}
  - {<<: *nothing, claim: A boosted score reward does not help, of: boosted-score, against: base / pqn}
  - &proposal {claim: A height penalty helps, by: proposed by DeVries and Friberg, of: height-penalty, against: base / pqn,
               margin: 2.5}
  - {<<: *proposal, claim: RGB beats gray, of: rgb}
  - {<<: *proposal, claim: 84 pixels beat 42, of: base / pqn, against: size-42}
  - {<<: *proposal, claim: 84 pixels beat 64, of: base / pqn, against: size-64}
  - {<<: *proposal, claim: Cropping helps, of: base / pqn, against: no-crop}
  - {claim: A tapped flap beats a held one, of: base / pqn, against: held-flap, margin: 2.5}
