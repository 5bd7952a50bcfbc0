"""Alerts, their rules' settings, and their delivery."""
