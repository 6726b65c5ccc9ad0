# The search space-agents, but every agent has the LayerNorm that pqn and lambda-dqn have anyway. It shows whether the
# others lose by the lack of it.
description: The search space-agents, with LayerNorm for every agent (about 3 core-hours)
game: space-survival
agent:
  - &replay {agent: dqn, layer_norm: true, learning_rate: 4e-3, target_update_interval: 3200, learning_starts: 4000}
  - {<<: *replay, agent: ddqn}
  - {<<: *replay, agent: dueling-ddqn}
  - {<<: *replay, agent: per-ddqn}
  - {<<: *replay, agent: rainbow}
  - {<<: *replay, agent: qrdqn}
  - agent: lambda-dqn
    n_envs: 128
    train_freq: 8
    batch_size: 512
    gradient_steps: 8  # each transition is replayed 4 times, as in the others
    learning_rate: 4e-3
    q_lambda: 0.7
    exploration_fraction: 0.1
    exploration_final_eps: 0.01
  - {agent: pqn, <<: &rollouts {layer_norm: true, n_envs: 64, n_steps: 16, batch_size: 256, learning_rate: 4e-3}}
  - {agent: ppo, <<: *rollouts}
  - {agent: recurrent-ppo, <<: *rollouts}
  - {agent: a2c, layer_norm: true, n_envs: 32, learning_rate: 4e-3}
  - agent: trpo
    layer_norm: true
    n_envs: 16
    n_steps: 64
    batch_size: 512
    learning_rate: 4e-3
    gamma: 0.98
    gae_lambda: 0.7
    n_critic_updates: 5
    cg_max_steps: 10
steps: 2e5
trials: 20
seeds: 1
pruner: none
evaluation: {every: 2e5, episodes: 50, test_episodes: 100}
video_seconds: 0
confirm: {top: 2, seeds: 3}
