"""The result of the study, and its summary for a terminal."""

import pandas as pd

from sepsis_warehouse.rendering.formats import format_decimal, format_list
from sepsis_warehouse.studies.bayestack.protocol import HOURLY
from sepsis_warehouse.studies.results import StudyResult

# The lowest AUROC that rounds to the paper's 0.99.
_MIN_PUBLISHED_AUROC = 0.985
_TERMINAL_TITLES = {
    "missing_shares": "Missing rate of hourly values",
    "table_3_classifier_pairs": "Table 3. Pairs of classifiers, cross-validated",
    "table_4_settings": "Table 4. Hyperparameters from Bayesian optimisation",
    "table_5_performance": "Table 5. Test patients, with matched controls",
    "table_5_every_hour": "Table 5. Test patients, at every hour",
    "table_6_windows": "Table 6. Windows",
    "table_7_balancing": "Table 7. Class balancing",
    "table_10_variables": "Table 10. Ablation of one variable",
    "table_11_agreement": "Table 11. Agreement between the base models",
    "table_13_scaling": "Table 13. Training time",
    "time_and_memory": "Time and memory",
    "table_14_methods": "Table 14. Published methods",
    "protocols": "Protocols. Rows with data leakage are not valid results",
}


class BayeStackStudy(StudyResult):
    """A `StudyResult` whose `manifest` is study.json."""

    @property
    def summary(self) -> dict[str, pd.DataFrame]:
        """The main tables, by title."""
        tables = {title: _merge_paired_columns(self.tables[name]) for name, title in _TERMINAL_TITLES.items()}
        tables["Finding"] = pd.DataFrame({"finding": [format_finding(self.tables["protocols"])]})
        return {f"{title} ({self.manifest['data']})": table for title, table in tables.items()}


def format_finding(protocols: pd.DataFrame) -> str:
    """State whether any protocol reaches the paper's AUROC."""
    closest = protocols[(protocols["rows"] == HOURLY) & (protocols["model"] == "stack")].iloc[0]
    auroc, ci_lower, ci_upper = map(format_decimal, closest[["auroc", "low", "high"]])
    reaching = protocols[protocols["auroc"] >= _MIN_PUBLISHED_AUROC]
    if closest["auroc"] >= _MIN_PUBLISHED_AUROC:
        conclusion = "That reaches the paper's figure."
    elif reaching.empty:
        conclusion = "No protocol here reaches 0.99."
    elif (reaching["leaks"] == "yes").all():
        conclusion = (
            "The only protocols here that reach 0.99 leak information about the test rows into training."
        )
    else:
        rows = reaching.loc[reaching["leaks"] == "no", "rows"].unique()
        conclusion = f"Without leakage, 0.99 is reached only on other rows: {format_list(list(rows))}."
    return (
        "The paper reports an AUROC of 0.99. Following its text as closely as we can, with every hour as a "
        f"row, split by patient, the stack scores {auroc} (95% CI {ci_lower} to {ci_upper}). {conclusion}"
    )


def _merge_paired_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Narrow `table`: one cell holds our value and the paper's, or both confidence limits."""

    def format_values(values: pd.Series, pattern: str) -> pd.Series:
        return values.map(lambda value: "" if pd.isna(value) else pattern.format(value))

    columns = {}
    for name, values in table.items():
        if f"paper_{name}" in table:
            columns[f"{name} (paper)"] = format_values(values, "{:.3f}") + format_values(
                table[f"paper_{name}"], " ({:g})"
            )
        elif name == "low":
            columns["95% CI"] = format_values(values, "{:.3f}") + format_values(table["high"], " to {:.3f}")
        elif name != "high" and not name.startswith("paper_"):
            columns[name] = values
    return pd.DataFrame(columns)
