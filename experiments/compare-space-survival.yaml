# Every built-in agent that can play the game gets 200,000 steps, which leaves all of them short of its ceiling. Each has
# its winner of the same search. A gap under a tenth of the best agent's gain over random play is a tie, and no agent
# gets more than 40 seeds.
description: Every agent on Space Survival, at equal steps (about 1 core-hour)
games: [{game: space-survival, recipe: space-survival-short}]
agents: [random, dqn, ddqn, dueling-ddqn, per-ddqn, rainbow, qrdqn, lambda-dqn, pqn, ppo, recurrent-ppo, a2c, trpo]
seeds: auto
settle: {max_seeds: 40, margin: 10%}
steps: 2e5
evaluation: {every: 4e4, test_episodes: 100}
video_seconds: 0
