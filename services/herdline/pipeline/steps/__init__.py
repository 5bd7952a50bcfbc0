"""The loop that turns closed steps into features, predictions and alerts."""
