"""What the two double-click installers run. It needs nothing but Python and this checkout.

`install.py suits` only says, by its exit status, whether this Python will do.
"""

import subprocess
import sys
import venv
from contextlib import suppress
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
ENVIRONMENT = Path.home() / "permimp-env"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
FAILED, UNCHECKED = 1, 3


def suits() -> bool:
    # What the Microsoft Store's Python writes into Excel's folder, Excel does not see.
    is_from_store = "windowsapps" in sys.base_prefix.lower()
    return sys.version_info[:2] >= (3, 11) and sys.maxsize > 2**32 and not is_from_store


def install() -> int:
    """Each step is announced, and the one that fails is explained."""
    tell("environment", folder=ENVIRONMENT)
    try:
        make_environment()
    except (OSError, subprocess.CalledProcessError) as error:
        tell("failed.environment", folder=ENVIRONMENT, detail=error)
        return FAILED
    tell("packages")
    pip = ("pip", "install", "--prefer-binary", "--disable-pip-version-check")
    if not succeeds(*pip, ".[boosting]"):
        tell("without_boosting")
        if not succeeds(*pip, "."):
            tell("failed.packages")
            return FAILED
    wait("quit_excel")
    if not succeeds("permimp", "addin", "install"):
        tell("failed.addin")
        return FAILED
    wait("start_excel")
    is_sound = succeeds("permimp", "addin", "doctor")
    tell("done" if is_sound else "failed.doctor")
    return 0 if is_sound else UNCHECKED


def make_environment() -> None:
    """One that works is kept. Only a broken one is emptied, and never a folder of the user's."""
    if not succeeds("pip", "--version", quietly=True):
        is_broken = (ENVIRONMENT / "pyvenv.cfg").is_file()
        venv.create(ENVIRONMENT, clear=is_broken, symlinks=sys.platform != "win32", with_pip=True)


def succeeds(*module: str, quietly: bool = False) -> bool:
    # -P, or the checkout would be run in place of what was installed.
    command = [PYTHON, "-P", "-m", *module]
    try:
        return subprocess.run(command, cwd=CHECKOUT, capture_output=quietly).returncode == 0
    except OSError:
        return False


def tell(code: str, **facts: object) -> None:
    from permimp.messages import say
    from permimp.workflow.console import readable_language, show

    words = say(f"excel.installer.{code}", readable_language(None, sys.stdout), **facts)
    show(f"\n{words}", sys.stdout)


def wait(code: str) -> None:
    tell(code)
    with suppress(EOFError):
        input()


if __name__ == "__main__":
    if sys.argv[1:] == ["suits"]:
        sys.exit(not suits())
    # For the catalogue of messages, which needs no other package.
    sys.path.insert(0, str(CHECKOUT))
    sys.exit(install())
