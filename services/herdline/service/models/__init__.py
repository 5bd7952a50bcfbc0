"""Training, judging and asking the models."""
