# The study trained for 30,000 episodes of Frogger, 8,000 of Mario and 50,000 of Flappy Bird: 1.5M to 3M steps each.
# Here it gets 60,000 steps, over which epsilon falls to the study's final value. So this tests the start of training,
# and cannot show where its agents end. The study gives no learning rate or gamma, so those are our guesses.
# Our recipes bring their own frames, rewards and controls: a tapped stick, and a tapped flap with no head start.
# On Frogger and Mario, our runs are those of one-recipe, from plain pixels. On Flappy Bird ours have training aids.
# Flappy Bird pays 1 a frame, so its reward per step can hardly grow, and that claim is tested on the other games.
description: The settings of DeVries and Friberg on their three games, beside our recipes (about 4 core-hours, or 2 after one-recipe)
games:
  # Frogger and Mario keep our sticky actions and random waits, without which every test game would be the same.
  - name: frogger-original
    game: frogger
    colour: luma
    crop: none
    highlight: none
    reward_scale: 1
    reward_transform: none
    # Assumed: the stick is held, a training episode is a whole game, and the last two frames merge by their maximum.
    stick: held
    episode_per_life: false
  - {name: mario-original, game: mario, colour: luma, crop: none, highlight: none, reward_scale: 1, emulator: compiled}
  # Assumed: the flap is held through the skipped frames, as an ordinary frame skip does.
  - {name: flappy-bird-original, game: flappy-bird, rules: original, flap: held, head_start: true,
     crop: none, reward_scale: 1}
  - {name: frogger, game: frogger-plain, seeds: [1, 2, 3], evaluation: {every: 2e5, deterministic: null}}
  - {name: mario, game: mario-plain, seeds: [1, 2, 3], evaluation: {every: 2e5, deterministic: null}}
  - {name: flappy-bird, game: flappy-bird-aided, rules: original, reward_scale: 0.05}
agents:
  - random
  - &dqn
    name: dqn-original
    agent: dqn
    games: [frogger-original]
    recipe: false
    steps: 60_000
    network: nature-cnn
    precision: float32
    loss: huber
    n_envs: 1
    n_steps: 1
    train_freq: 3
    epsilon_schedule: exponential-step
    # Assumed: the study gives ranges for the first three and no value for the others.
    batch_size: 16
    buffer_size: 30_000
    target_update_interval: 1000
    learning_rate: 1e-4
    learning_rate_schedule: constant
    gamma: 0.99
    max_grad_norm: null
    # Assumed: epsilon reaches the study's final value just as the budget ends.
    exploration_fraction: 1
    exploration_final_eps: 0.488
  - {<<: *dqn, games: [mario-original], exploration_final_eps: 0.357}
  - {<<: *dqn, games: [flappy-bird-original], exploration_initial_eps: 0.1, exploration_final_eps: 0.073}
  - {agent: lambda-dqn, games: [frogger, mario], steps: 1e6}
  - {agent: pqn, games: [flappy-bird], steps: 1e6}
seeds: 3
evaluation: {deterministic: true}
video_seconds: 0
reuse: [results/one-recipe]
claims:
  - claim: On Frogger, reward per step improves faster than reward per episode
    by: DeVries and Friberg
    measure: step-reward-lead
    of: frogger-original
    above: 0
  - claim: On Frogger, our recipe and controls score more in the same CPU time
    measure: equal-cpu
    of: frogger
    against: frogger-original
  - claim: On Mario, reward per step improves faster than reward per episode
    by: DeVries and Friberg
    measure: step-reward-lead
    of: mario-original
    above: 0
  - claim: On Mario, our recipe scores more in the same CPU time
    measure: equal-cpu
    of: mario
    against: mario-original
  - claim: On Flappy Bird, our recipe and controls score more in the same CPU time
    measure: equal-cpu
    of: flappy-bird
    against: flappy-bird-original
