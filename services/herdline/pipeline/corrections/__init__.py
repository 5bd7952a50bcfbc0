"""What falls due when something that was entered is changed or taken back."""
