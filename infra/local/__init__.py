"""Real Kafka, Redis, TimescaleDB and Ray on one Debian machine with no Docker, for tests and benchmarks."""
