"""Models behind the Open Inference Protocol."""
