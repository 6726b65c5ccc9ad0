description: Mario 1-1 in small frames, with a penalty for death and a bonus at the flag
game: mario
emulator: compiled
crop: [24, 208, 48, 232]  # he only walks right, so little behind him matters
size: 60
death_penalty: 50  # the game's own is worth under three steps of walking
flag_bonus: 150  # about what walking on would be worth. Without it, he may never hop onto the flagpole's block
