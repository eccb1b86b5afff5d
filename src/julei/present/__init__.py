"""Figures, the report, the workbook and the other output files."""
