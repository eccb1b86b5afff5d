"""The working of a result, step by step, as a textbook lays it out."""
