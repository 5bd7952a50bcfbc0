"""Benchmarks of the whole cluster profile."""
