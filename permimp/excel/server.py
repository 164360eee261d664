"""The process that answers the worksheet functions. xlwings' DLL starts it, on Windows only."""

import os
import sys
from importlib import import_module


def restore_environment() -> None:
    """The DLL passes variables on in the system's code page, with ? for any other letter."""
    win32api, win32profile, win32security = map(
        import_module, ("win32api", "win32profile", "win32security")
    )

    rights = win32security.TOKEN_QUERY | win32security.TOKEN_DUPLICATE
    user = win32security.OpenProcessToken(win32api.GetCurrentProcess(), rights)
    for name, value in win32profile.CreateEnvironmentBlock(user, False).items():
        if not value.isascii() or "?" in os.environ.get(name, ""):
            os.environ[name] = value


if __name__ == "__main__":
    restore_environment()
    from permimp.excel.desktop import xlwings

    xlwings.serve(sys.argv[1])
