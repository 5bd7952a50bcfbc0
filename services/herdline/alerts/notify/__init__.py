"""Telling people of alerts: who is told, in which words, and by which channel."""
