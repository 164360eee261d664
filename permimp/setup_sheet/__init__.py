"""The Setup sheet's cells to options and back."""

from permimp.setup_sheet.choices import with_setup
from permimp.setup_sheet.rows import SETUP_SHEET

__all__ = ["SETUP_SHEET", "with_setup"]
