"""The default search for a low loss."""
