"""Readings in, features and predictions out, free of any transport."""
