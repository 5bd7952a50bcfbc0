"""The record of everything, on SQLite or TimescaleDB."""
