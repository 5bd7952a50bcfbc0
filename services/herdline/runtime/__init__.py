"""What every process is handed: its settings and a clock."""
