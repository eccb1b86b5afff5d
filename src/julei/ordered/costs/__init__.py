"""The diameter of a run of rows, and the sums and weights that go into it."""
