"""The `julei` command."""

from julei.cli.app import main

__all__ = ["main"]
