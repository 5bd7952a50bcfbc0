"""Online and offline features in Feast."""
