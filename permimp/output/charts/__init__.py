"""Draws the records of `permimp.charts`. The only user of matplotlib."""
