"""Reads one column's cells as numbers, dates or labels, as their author meant them."""
