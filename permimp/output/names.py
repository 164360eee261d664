"""The names of the files that a run writes. Users cite them, so they do not change."""

FOLDER = "permutation_importance"
WORKBOOK = "permutation_importance_results.xlsx"
FIGURE = "permutation_importance_top20"
FIGURE_PATH = f"plots/{FIGURE}.png"
INTERVALS_FIGURE = "permutation_importance_intervals"
REPORT = "permutation_importance_report"
REPORT_FILES = f"{REPORT}_files"
REPRO_SCRIPT = "repro_permutation_importance.py"
REPRO_INPUT = "repro_inputs/permutation_importance_baseline_input.csv"
REPRO_WORKBOOK = "permutation_importance_repro.xlsx"
DEMO_WORKBOOK = "permimp_demo.xlsx"

# Before a result sheet's name, in a workbook where the user has a sheet of that name.
SHEET_PREFIX = "permimp "


def figure_stem(name: str) -> str:
    """
    >>> figure_stem("bars"), figure_stem("intervals")
    ('permutation_importance_top20', 'permutation_importance_intervals')
    """
    return FIGURE if name == "bars" else f"permutation_importance_{name}"
