"""The words of the product as plain types: farms, readings, time, predictions."""
