"""Errors, the printing of results, and their wording in English and Chinese."""
