"""Backups, retention and deleting farms."""
