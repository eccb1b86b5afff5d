"""Single linkage and the minimum spanning tree."""
