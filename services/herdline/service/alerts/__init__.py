"""The worklist, its rules and its webhooks."""
