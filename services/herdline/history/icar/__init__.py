"""What Herdline remembers of the systems that speak ICAR Animal Data Exchange."""
