"""What reproduce.R needs to refit each model."""
