"""What to use and what to try next: the leaderboard, tuned methods, the surrogate and next runs."""
