"""What lets an import, a removal or an edit be listed and taken back."""
