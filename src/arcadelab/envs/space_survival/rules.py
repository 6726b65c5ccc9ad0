"""The game's measures, in whole pixels and frames. y grows downward, and a (low, high) range leaves out high."""

FRAMES_PER_SECOND = 60
FIELD_WIDTH, FIELD_HEIGHT = 250, 300
WINNING_SCORE = 10_000
FRAME_LIMIT = 60_000  # about four times the length of a win

NOTHING, LEFT, RIGHT, FIRE, LEFT_AND_FIRE, RIGHT_AND_FIRE = range(6)

SHIP_WIDTH, SHIP_HEIGHT, SHIP_RADIUS, SHIP_SPEED = 25, 19, 20, 8
SHIP_START, SHIP_TOP = 113, 271
SHIP_CENTRE_Y = SHIP_TOP + SHIP_HEIGHT // 2
FULL_HEALTH = 100

ROCKS = 8
ROCK_KINDS = ((14, 13, 5), (21, 21, 8), (22, 20, 9), (50, 42, 21), (60, 49, 25))  # width, height, radius
ROCK_VX = (-3, 3)
NEW_ROCK_TOP, NEW_ROCK_VY = (-180, -100), (2, 4)
RETURNING_ROCK_TOP, RETURNING_ROCK_VY = (-100, -40), (2, 10)
POINTS_PER_RADIUS = 2

BULLET_WIDTH, BULLET_HEIGHT, BULLET_SPEED = 13, 54, 10
RELOAD_FRAMES = 60
GUN_FRAMES = 300  # how long each extra gun level lasts

SHIELD, GUN = range(2)
POWER_UP_SIZES = ((20, 20), (18, 25))  # width and height, by kind
POWER_UP_SPEED = 3
DROP_CHANCE = 0.2
SHIELD_HEALTH = 20

SHIP_NUMBERS, POWER_UP_NUMBERS, POWER_UPS_SEEN = 5, 3, 2  # in the observation

# With `time_penalty_by_score`, the penalty grows by this much at each of these scores.
TIME_PENALTY_RISE, TIME_PENALTY_SCORES = 0.05, (1000, 3000, 6000)
