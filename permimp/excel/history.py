"""Which results belong to which workbook.

This is kept outside the workbooks, so that none of them decides what is opened.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from permimp.excel import desktop, home

_MOST_RUNS = 500


@dataclass(frozen=True)
class PastRun:
    # See book_key.
    book: str
    fingerprint: str
    results: Path


_RUNS = TypeAdapter(list[PastRun])


def book_key(book: Any) -> str:
    return str(desktop.local_path(book) or book.name)


def past_runs() -> list[PastRun]:
    """Newest first. Their results may have been moved or deleted since."""
    try:
        return _RUNS.validate_json(_path().read_bytes())
    except (FileNotFoundError, ValidationError):
        return []


def remember(run: PastRun) -> None:
    _path().write_bytes(_RUNS.dump_json([run, *past_runs()][:_MOST_RUNS]))


def _path() -> Path:
    return home.folder() / "runs.json"
