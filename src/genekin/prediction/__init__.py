"""Voting, its baselines, and the evidence behind a prediction."""
