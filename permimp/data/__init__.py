"""From a file, a range or a DataFrame to the Dataset that is analysed. Knows no models.

`sources` gives a grid of cells, `table` finds the table in it, `values` reads each column, and
`dataset` decides what each column and row is used for. `load.load_table` runs the first three.
"""
