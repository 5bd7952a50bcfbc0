"""Stored readings: rows for most kinds, and tracks for those that come by the second."""
