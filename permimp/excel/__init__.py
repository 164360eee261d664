"""The Excel add-in. Nothing else in permimp talks to Excel.

A click goes from `launch` to a process of its own, where `ribbon` hands an `ExcelSession` to the
button's action in `set_up`, `run` or `saved`. `functions` holds the worksheet functions. Both read
cells through `live`, and what differs between Windows and the Mac is in `desktop`. `package` builds
and installs the add-in.
"""
