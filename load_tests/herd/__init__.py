"""`make load`: the herd workload, with the generator on the same machine."""
