"""What the repro script calls. Saved scripts depend on the signature of `reproduce`."""

import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from permimp.data.dataset.build import build_dataset
from permimp.data.dataset.duplicates import find_duplicates
from permimp.data.records import Table
from permimp.messages import InputError, say
from permimp.options import Options, parse_options
from permimp.output.repro import read_repro_input
from permimp.output.workbook.writing import write_workbook
from permimp.results import Results
from permimp.workflow.console import readable_language, show
from permimp.workflow.staging import Destination

_TOLERANCE = 1e-9
_FAMILIES_OF_VERSION_1 = ("random_forest", "gboost", "svm", "knn", "linear")


def reproduce(
    input_file: Path,
    output_file: Path,
    options: Mapping[str, Any],
    columns: Sequence[Sequence[str]],
    source: Mapping[str, Any],
    expected: Mapping[str, float],
    *,
    format_version: int = 1,
    target_scale: float = 1.0,
) -> int:
    """Repeat a run and compare it with the original. Returns 0 if equal, 1 if not, 2 on a fault."""
    lang = readable_language(options.get("lang"), sys.stdout)
    destination = Destination(output_file.parent, [output_file.name], overwrite=True)
    try:
        destination.check()
        table = read_repro_input(input_file, columns, source)
        results = _repeat(table, parse_options(options), format_version, target_scale)
        with destination.staging() as staged:
            write_workbook(staged / output_file.name, results)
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


def _repeat(table: Table, options: Options, format_version: int, target_scale: float) -> Results:
    """The run as its own release made it, whatever today's defaults would ask or do."""
    from permimp.analysis.study import study

    if format_version == 1 and not (options.subject or options.time):
        options = options.model_copy(update={"independent": True})
    if format_version == 1 and options.compare:
        options = options.model_copy(update={"compare": _FAMILIES_OF_VERSION_1})
    dataset = build_dataset(table, options)
    if format_version == 1:
        # Its folds kept equal rows together even if their IDs differed.
        duplicates = find_duplicates(dataset.features, dataset.target, options.seed)
        dataset = replace(dataset, identical=duplicates)
    return study(dataset, options, target_scale=target_scale)
