# The agents, settings, margin and limit on seeds are those of compare-space-survival, but each agent gets the steps that
# fit in five seconds. The settings were searched at equal steps, with no regard to their cost.
description: Every agent on Space Survival, at equal CPU time (about 30 core-minutes)
games: [{game: space-survival, recipe: space-survival-short}]
agents: [random, dqn, ddqn, dueling-ddqn, per-ddqn, rainbow, qrdqn, lambda-dqn, pqn, ppo, recurrent-ppo, a2c, trpo]
seeds: auto
settle: {max_seeds: 40, margin: 10%}
cpu_seconds: 5
evaluation: {test_episodes: 100}
video_seconds: 0
