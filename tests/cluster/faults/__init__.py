"""Faults under load. After each, the cluster must say what an undisturbed embedded run says."""
