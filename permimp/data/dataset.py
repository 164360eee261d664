"""A Table and Options to a Dataset."""

import numpy as np

from permimp.data.records import Column, Dataset, Proposal, Table, Variable
from permimp.messages import refuse
from permimp.options import Options, task_of
from permimp.results import ColumnSummary


def _variable(column: Column, category: bool) -> Variable:
    if not category:
        return Variable(column.name, column.values)
    labels = [
        None if v is None or v != v else int(v) if isinstance(v, float) and v % 1 == 0 else v
        for v in column.values.tolist()
    ]
    levels = sorted({v for v in labels if v is not None})
    codes = {level: float(code) for code, level in enumerate(levels)}
    return Variable(column.name, np.array([codes.get(v, np.nan) for v in labels]), tuple(levels))


def build_dataset(table: Table, options: Options) -> Dataset:
    by_name = {column.name: column for column in table.columns}
    if options.target not in by_name:
        raise refuse("data.no_target", names=list(by_name))
    column = by_name[options.target or ""]
    task = options.task or (options.scoring and task_of(options.scoring))
    task = task or ("classification" if len(set(column.values)) <= 10 else "regression")
    apart = (options.target, options.subject, options.time, *options.exclude)
    names = [n for item in options.features for n in item.split(",")]
    names = names or [n for n in by_name if n not in apart]
    used = [_variable(column, task == "classification")]
    used += [
        _variable(by_name[n], by_name[n].kind == "text" or n in options.categorical) for n in names
    ]
    needed = used[:1] if options.missing == "impute" else used
    keep = ~np.isnan([v.values for v in needed]).any(axis=0)
    used = [Variable(v.name, v.values[keep], v.levels) for v in used]
    summaries = []
    for v in used:
        x = v.values[~np.isnan(v.values)]
        levels = tuple((label, int((x == i).sum())) for i, label in enumerate(v.levels or ()))
        stats = [] if levels else [x.mean(), x.std(ddof=1), x.min(), np.median(x), x.max()]
        mean, std, low, median, high = [float(s) for s in stats] or [None] * 5
        summaries.append(
            ColumnSummary(
                v.name, v.name, "", "category" if levels else "number",
                "target" if v is used[0] else "feature", None, 0, len(x), len(set(x)),
                mean, std, low, median, high, levels,
            )
        )  # fmt: skip
    subject, time = (
        Variable(n, _variable(by_name[n], True).values[keep]) if n else None
        for n in (options.subject, options.time)
    )
    groups = {k: tuple(",".join(v).split(",")) for k, v in options.group.items()}
    return Dataset(
        table, table.rows[keep], task, used[0], tuple(used[1:]), subject, time, groups,
        tuple(summaries), (), table.notes,
    )  # fmt: skip


def propose(table: Table, options: Options) -> Proposal:
    columns = tuple(
        ColumnSummary(
            c.name, c.name, c.unit, c.kind, "target" if c.name == options.target else "feature"
        )
        for c in table.columns
    )
    return Proposal(columns, options.task, (), table.notes)
