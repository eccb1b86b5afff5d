"""Finding the nearest centre of each row."""
