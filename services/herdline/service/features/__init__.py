"""Features, now and over time."""
