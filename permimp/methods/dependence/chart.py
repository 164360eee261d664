"""The heatmap of the Correlations sheet."""

from permimp.charts import Axis, Chart, Heatmap, Panel
from permimp.messages import Message
from permimp.results import Results

# Two features have one correlation, which needs no figure.
_FEWEST_FEATURES = 3


def mapped_features(results: Results) -> list[str]:
    """In the table's order; none if there is no figure."""
    pairs = results.further.get("Correlations", ())
    names = list(dict.fromkeys(name for it in pairs for name in (it.feature, it.other)))
    return names if len(names) >= _FEWEST_FEATURES else []


def charts(results: Results) -> dict[str, Chart]:
    if not (names := mapped_features(results)):
        return {}
    pairs = results.further["Correlations"]
    found = {(it.other, it.feature): it.value for it in pairs}
    # The lower triangle, without the diagonal.
    values = [[found.get((row, column)) for column in names[:-1]] for row in names[1:]]
    labels = [
        ["" if it is None else f"{it:z.2f}".replace("-", "−") for it in row] for row in values
    ]
    scale = "spearman" if all(it.measure == "spearman" for it in pairs) else "mixed"
    heatmap = Heatmap(values, (-1, 1), labels, Message(f"dependence.scale.{scale}"))
    shown = [results.display_name(name) for name in names]
    panel = Panel(Axis(categories=shown[:-1]), Axis(categories=shown[1:]), [heatmap])
    return {"correlations": Chart([panel])}
