"""Readings to features, as arrays. One implementation serves the stream, training and export."""
