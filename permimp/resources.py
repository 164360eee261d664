"""Where the top-level `templates/` and `addin/` folders are."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parent


def resource_folder(name: Literal["templates", "addin"]) -> Path:
    """A wheel carries the folder inside the package; a checkout has it beside the package."""
    bundled = _PACKAGE / "_bundled" / name
    return bundled if bundled.is_dir() else _PACKAGE.parent / name
