"""The `julei` command."""

from julei.cli.process import main

__all__ = ["main"]
