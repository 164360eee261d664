"""Each feature's and each group's importances, side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from permimp.inference.support import is_supported
from permimp.results import Group, Results, Stability

# By what `--also` calls them.
SHEETS = {"conditional": "Conditional", "drop_column": "DropColumn"}
MOST_FEATURES = 10
MOST_GROUPS = 4


@dataclass(frozen=True)
class Beside:
    name: str
    # None for a feature.
    group: Group | None
    plain: Stability
    # By the keys of SHEETS, of those that the run has.
    added: Mapping[str, Stability]
    # Those of the keys, and "plain", whose importance the folds support.
    supported: frozenset[str]


def kinds_in(results: Results) -> list[str]:
    return [kind for kind, sheet in SHEETS.items() if sheet in results.further]


def side_by_side(results: Results) -> tuple[list[Beside], list[Beside]]:
    """The features and the groups, each in the order of their plain importance."""

    def joined(plain: Sequence[tuple[Stability, Group | None]], part: slice) -> list[Beside]:
        sheets = {kind: results.further[SHEETS[kind]][part] for kind in kinds_in(results)}
        by_name = {kind: {row.name: row for row in rows} for kind, rows in sheets.items()}
        rows = []
        for row, group in plain:
            added = {kind: it[row.name] for kind, it in by_name.items()}
            measures = {"plain": row, **added}
            supported = (kind for kind, it in measures.items() if is_supported(it, results.run))
            rows.append(Beside(row.name, group, row, added, frozenset(supported)))
        return rows

    # A group may have a feature's name, so its place on the sheet tells them apart.
    count = len(results.run.features)
    groups = [(group.stability, group) for group in results.groups if group.stability]
    return (
        joined([(row, None) for row in results.stability], slice(count)),
        joined(sorted(groups, key=lambda it: -it[0].mean), slice(count, None)),
    )


def shown(results: Results) -> list[Beside]:
    """The rows of the table and the figure: the features, and then the groups."""
    features, groups = side_by_side(results)
    return [*_leading(features, MOST_FEATURES), *_leading(groups, MOST_GROUPS)]


def _leading(rows: Sequence[Beside], most: int) -> list[Beside]:
    """Those that lead by any of the measures, taken in turns, in their given order."""
    leaders = [list(rows)]
    for kind in rows[0].added if rows else ():
        supported = [row for row in rows if kind in row.supported]
        leaders.append(sorted(supported, key=lambda row: -row.added[kind].mean))
    in_turns = (it[turn].name for turn in range(most) for it in leaders if turn < len(it))
    chosen = list(dict.fromkeys(in_turns))[:most]
    return [row for row in rows if row.name in chosen]
