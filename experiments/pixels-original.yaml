description: The settings of DeVries and Friberg on their three games (many hours per seed)
games:
  - name: frogger-original
    game: frogger
    episodes: 30_000
    colour: luma
    crop: none
    highlight: none
    reward_scale: 1
    reward_transform: none
    # Assumed: the stick is held, a training episode is a whole game, and the last two frames merge by their maximum.
    stick: held
    episode_per_life: false
  - {name: mario-original, game: mario, episodes: 8000, colour: luma, crop: none, highlight: none, reward_scale: 1}
  # Assumed: the flap is held through the skipped frames, as an ordinary frame skip does.
  - {name: flappy-bird-original, game: flappy-bird, episodes: 50_000, rules: original, flap: held, head_start: true,
     crop: none, reward_scale: 1}
agents:
  - random
  - &dqn
    name: dqn-original
    agent: dqn
    games: [frogger-original]
    recipe: false
    network: nature-cnn
    precision: float32
    loss: huber
    n_envs: 1
    n_steps: 1
    train_freq: 3
    epsilon_schedule: exponential-step
    # Assumed: the study gives ranges for the first three and no value for the others.
    batch_size: 32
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
seeds: 3
