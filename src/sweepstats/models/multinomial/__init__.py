"""The multinomial logit, for a response with several labels."""
