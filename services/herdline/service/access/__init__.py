"""Tenants, their farms, and who may reach them."""
