"""What a finished job hands to the interface that started it."""

from dataclasses import dataclass
from pathlib import Path

from permimp.messages import Message
from permimp.results import Results


@dataclass(frozen=True)
class Outcome:
    results: Results
    folder: Path
    # The workbook that was written or, for a report, read.
    workbook: Path
    reports: tuple[Path, ...] = ()
    notices: tuple[Message, ...] = ()
