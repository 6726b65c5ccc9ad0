"""What a study puts around a game: Gymnasium wrappers, and a stack of its latest steps."""
