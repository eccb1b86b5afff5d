"""The procedures, each translated into calls of the library."""
