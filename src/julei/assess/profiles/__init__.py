"""The parts of `describe`: choosing the columns, the tests, and the layout of a paper."""
