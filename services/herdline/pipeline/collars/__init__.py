"""The loop that turns acceleration into behavior."""
