name: released
game: CartPole-v1
agent: {agent: a2c, net_arch: [4], recipe: false}
steps: 200
trials: 2
seeds: 1
pruner: none
video_seconds: 0
evaluation: {every: 200, episodes: 2, test_episodes: 3}
space: {gamma: [0.99, 0.9, 0.8]}
confirm: {top: 1, seeds: 1}
