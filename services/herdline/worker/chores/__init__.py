"""One module a chore. Each exports `CHORE` and is found by its name."""
