"""One folder a family. Each exports `FAMILY` and is found by its folder's name."""
