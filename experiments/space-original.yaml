description: The Space_RL write-up's exact recipe beside ours (about 4 core-hours)
games:
  - name: write-up
    game: space-survival
    frame_skip: 1
    reward_scale: 1
    collision_weight: 1.2
  - space-survival
agents:
  - random
  - name: ddqn-write-up
    agent: ddqn
    games: [write-up]
    recipe: false
    episodes: 4000
    n_envs: 1
    network: mlp
    net_arch: [128, 128]
    scale_inputs: false
    learning_rate: 1e-4
    learning_rate_schedule: constant
    batch_size: 64
    gamma: 0.99
    n_steps: 1
    buffer_size: 60_000
    target_update_interval: 2000
    epsilon_schedule: exponential-episode
    epsilon_decay: 0.999
    exploration_final_eps: 0.05
    # The write-up leaves these open. They are our assumptions.
    train_freq: 1
    learning_starts: 64
    loss: squared
    max_grad_norm: null
  - {agent: ddqn, games: [space-survival]}
seeds: 3
video_seconds: 0
evaluation: {episodes: 20}  # ten games pick the best checkpoint, as in the write-up, and the other ten measure it
reuse: [results/compare-space-survival]
claims:
  - {claim: "The best checkpoint reaches 3,405", by: Space_RL, measure: peak, of: write-up, above: 3405}
  - {claim: Training declines after the best checkpoint, by: Space_RL, measure: fall, of: write-up, above: 0}
  - {claim: Picking the best checkpoint on ten games flatters it, measure: flattery, of: write-up, above: 0}
