"""The process that a click on the ribbon starts."""

import sys
import threading

from permimp.excel.launch import Click
from permimp.excel.ribbon import respond
from permimp.workflow.console import leave_at_once

respond(Click.from_arguments(*sys.argv[1:]))
if threading.active_count() > 1:
    leave_at_once(0)
