"""A farm's models, and what they answered."""
