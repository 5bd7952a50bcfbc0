"""What Feast's own command and SDK load from Herdline. No server imports it."""
