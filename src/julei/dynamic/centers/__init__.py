"""Keeping the centres up to date as rows change cluster."""
