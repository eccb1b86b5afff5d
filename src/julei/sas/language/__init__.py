"""The SAS language: its syntax, the DATA step and data sets."""
