"""What the repro script calls. Saved scripts depend on the signature of `reproduce`."""

import math
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from permimp.messages import InputError, say
from permimp.options import parse_options
from permimp.output.figures import draw_figures
from permimp.output.repro import read_repro_input
from permimp.output.workbook import write_workbook
from permimp.workflow.console import readable_language, show
from permimp.workflow.run import analyze_table
from permimp.workflow.staging import Destination

_TOLERANCE = 1e-9


def reproduce(
    input_file: Path,
    output_file: Path,
    options: Mapping[str, Any],
    columns: Sequence[Sequence[str]],
    source: Mapping[str, str],
    expected: Mapping[str, float],
) -> int:
    """Repeat a run and compare it with the original. Returns 0 if equal, 1 if not, 2 on a fault."""
    lang = readable_language(options.get("lang"), sys.stdout)
    destination = Destination(output_file.parent, [output_file.name], overwrite=True)
    try:
        table = read_repro_input(input_file, columns, source)
        results = analyze_table(table, parse_options(options))
        with destination.staging() as staged:
            write_workbook(staged / output_file.name, results, draw_figures(results, vector=False))
            destination.publish(staged)
    except InputError as error:
        show(error.words(lang), sys.stderr)
        return 2
    changed = [
        row.feature
        for row in results.importance
        if not math.isclose(
            row.mean, expected.get(row.feature, math.nan), rel_tol=_TOLERANCE, abs_tol=_TOLERANCE
        )
    ]
    verdict = "output.script.differs" if changed else "output.script.same"
    show(say(verdict, lang, features=changed, path=output_file), sys.stdout)
    return 1 if changed else 0
