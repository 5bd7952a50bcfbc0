"""Every feature through each interface, at two sizes. See docs/performance.md."""
