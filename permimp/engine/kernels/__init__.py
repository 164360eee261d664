"""The inner loops for trees, nearest neighbours and networks, compiled by numba.

Importing numba is slow, so a family imports its kernel only when `loading` says that it pays.
"""
