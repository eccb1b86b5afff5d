"""Principal components: as an analysis of their own, and as the space to cluster in."""
