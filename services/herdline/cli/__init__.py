"""The `herdline` command, which also composes each process."""
