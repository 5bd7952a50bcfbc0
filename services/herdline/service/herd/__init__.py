"""A farm's animals, barns and devices."""
