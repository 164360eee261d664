"""Finds the table among the cells: its header, its data rows, and the rows that are not data."""
