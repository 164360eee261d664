"""The results workbook: its layout, declared once, and writing and reading it back."""
