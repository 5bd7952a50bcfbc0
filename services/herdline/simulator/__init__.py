"""A seeded, simulated farm for the demo, the tests and the load generator."""
