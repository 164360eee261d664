"""Whole jobs, written once for the command line, the add-in and Python.

`run` reads, analyses and writes a results folder; `saved` reports or exports a saved workbook;
`questions` gathers what only the user can answer. Every job writes through a `staging.Destination`,
which puts all files in place or none, and replaces only those that `ownership` knows as permimp's.
"""
