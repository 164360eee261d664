"""The files that a run writes: the workbook, figures, repro files and the Setup form."""
