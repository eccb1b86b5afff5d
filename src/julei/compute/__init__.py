"""Compiling, threads, progress, memory and neighbour search: what every family stands on."""
