"""Rows that sum up other rows: totals, means, standard deviations and the like.

The numbers decide. `evidence` tells how unlikely it is that a row of data would equal a statistic
of a block of rows, `labels` which rows deserve a look, `search` finds the rows that agree, and
`stale` those that only nearly do.
"""
