description: Mario 1-1 in plain gray frames, with no aid
game: mario
recipe: pixels
emulator: compiled
colour: luma
reward_scale: 1
steps: 1e6
