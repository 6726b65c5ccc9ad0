# Most crashes miss a gap by a pixel or two. In these frames, a gap's edge lies in the same place whenever the bird is
# as far from it.
description: Flappy Bird in small frames that follow the bird
game: flappy-bird
follow_bird: true
crop: [118, 286, 48, 256]
size: 52
