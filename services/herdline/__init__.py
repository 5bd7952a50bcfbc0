"""Herdline: an open platform for precision livestock farming."""
