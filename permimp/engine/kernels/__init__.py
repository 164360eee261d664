"""The inner loops for trees and nearest neighbours, compiled by numba.

Importing numba is slow, so a family imports its kernel only when `loading` says that it pays.
"""
