"""Who may reach which farm."""
