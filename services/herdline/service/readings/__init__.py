"""Readings in and out: the API's inlet, imports and exports."""
