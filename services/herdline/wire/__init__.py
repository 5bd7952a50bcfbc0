"""Conversions between the protos and the domain's types."""
