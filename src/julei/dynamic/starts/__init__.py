"""The ways to choose first centres."""
