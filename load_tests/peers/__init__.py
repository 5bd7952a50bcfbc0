"""Herdline beside other tools, on the same servers in one run. docs/peers.md has the method."""
