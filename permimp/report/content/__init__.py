"""What a report says: its prose, the cells of its tables, and how names and numbers are printed."""
