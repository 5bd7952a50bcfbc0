"""The alert rules, a file each."""
