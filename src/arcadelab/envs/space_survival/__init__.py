"""Space Survival: dodge and shoot falling rocks until the score reaches 10,000."""
