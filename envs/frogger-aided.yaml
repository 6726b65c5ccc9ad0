description: Frogger in small frames that follow the frog, with penalties for retreat and death
game: frogger
colour: red  # the river is black in it, so logs stand out
follow_highlight: 52
retreat_penalty: 2  # or the frog hops back for rows that it has already scored
death_penalty: 2  # or it drowns for one more row
