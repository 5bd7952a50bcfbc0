"""Herdline beside other tools, on the same servers in one run. docs/performance.md has the method."""
