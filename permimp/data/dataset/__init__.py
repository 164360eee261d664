"""Decides what a table's columns and rows are used for, and what only the user can decide."""
