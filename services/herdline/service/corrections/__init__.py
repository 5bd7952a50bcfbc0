"""Taking back or changing what was entered."""
