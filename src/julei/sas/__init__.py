"""Running SAS programs: each step is translated into calls of the library."""

from julei.sas.program import Output, run, run_file

__all__ = ["Output", "run", "run_file"]
