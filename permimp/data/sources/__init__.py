"""Files and DataFrames as cells, with nothing interpreted yet."""
