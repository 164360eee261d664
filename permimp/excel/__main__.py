"""The process that a click on the ribbon starts."""

import sys

from permimp.excel.launch import Click
from permimp.excel.ribbon import respond

respond(Click.from_arguments(*sys.argv[1:]))
