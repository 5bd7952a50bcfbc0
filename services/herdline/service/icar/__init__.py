"""ICAR Animal Data Exchange, with which herd-management systems send their records and fetch alerts."""
