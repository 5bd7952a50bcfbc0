"""What `animal_state` and `barn_climate` share. Windows are `[row, variable, step]`, with NaN for a gap."""
