"""The Setup sheet: options in the user's words, and a role for each column of the table.

`proposal` makes a Setup of a table and `form` writes it. `rows` reads it back and `choices` turns
it into options. `answering` puts an answer into it. All take their words from `words`.
"""

from permimp.setup_sheet.choices import with_setup
from permimp.setup_sheet.rows import SETUP_SHEET

__all__ = ["SETUP_SHEET", "with_setup"]
