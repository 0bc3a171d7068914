"""Compares runs, by a paired bootstrap where they were evaluated on the same patients."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.progress import track
from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.modelling.evaluation.bootstrap import bootstrap_metrics
from sepsis_warehouse.modelling.threads import limit_threads
from sepsis_warehouse.runs import Run, load_run

_KEYS = ["stay_id", "hour"]
_DIFFERENCE_COLUMNS = ["run", "against", "metric", "difference", "low", "high", "p_value"]


@dataclass(frozen=True, repr=False)
class Comparison:
    """The result of `compare`.

    Attributes
    ----------
    runs : dict
        Each `Run`, by name.
    figures : DataFrame
        Each `run` and `metric`, with its `value` and 95% CI as `low` and `high`.
    differences : DataFrame
        Each `run` minus the first one with the same rows, `against`: `metric`, `difference`, `low`, `high`
        and `p_value`.
    notes : list of str
        Which runs could not be paired and why, and each run's cautions.
    """

    runs: dict[str, Run]
    figures: pd.DataFrame
    differences: pd.DataFrame
    notes: list[str]

    @property
    def is_synthetic(self) -> bool:
        return any(run.is_synthetic for run in self.runs.values())

    def __repr__(self) -> str:
        metrics = ["same_hour_auroc", "auroc", "auprc", "utility"]
        wide = self.figures.pivot(index="run", columns="metric", values="value").loc[list(self.runs)]
        differences = self.differences[self.differences["metric"].isin(metrics)]
        lines = [
            f"Comparison{' (SYNTHETIC DATA)' * self.is_synthetic}",
            wide.filter(metrics).rename_axis(index=None, columns=None).round(3).to_string(),
            differences.round(3).to_string(index=False) if len(differences) else "",
            *self.notes,
        ]
        return "\n".join(filter(None, lines))


def compare(
    *runs: str | Path | Run | Sequence[str | Path | Run], out: str | Path | None = None
) -> Comparison:
    """Compare the saved predictions of runs. Those with the same stays, hours and labels are paired.

    Parameters
    ----------
    *runs : str, Path or Run
        Two or more runs, or a sequence of them.
    out : str or Path, optional
        An .html file to write.

    Returns
    -------
    Comparison
    """
    flattened = [run for one in runs for run in ([one] if isinstance(one, str | Path | Run) else one)]
    if len(flattened) < 2:
        raise SepsisError(f"compare requires at least two runs; got {len(flattened)}.")
    if out is not None and Path(out).suffix.lower() not in (".html", ".htm"):
        raise SepsisError(f"out must end in .html; got {Path(out).name}.")
    with limit_threads():
        named = _name_runs([load_run(run) for run in flattened])
        rows = {name: run.predictions.sort_values(_KEYS, ignore_index=True) for name, run in named.items()}
        groups, intervals, differences = _group_paired_runs(rows), [], []
        for first, *others in track(groups, "Bootstrapping"):
            outputs = {name: (rows[name][STACK], rows[name]["alert"]) for name in (first, *others)}
            resampled = bootstrap_metrics(rows[first], outputs, seed=named[first].options["seed"])
            intervals.append(resampled.compute_intervals().rename(columns={"model": "run"}))
            for name in others:
                tests = resampled.compute_paired_tests(name).assign(run=name)
                differences += tests[tests["against"] == first].to_dict("records")
    reference = groups[0][0]
    notes = [_format_unpaired_note(named, rows, reference, group[0]) for group in groups[1:]]
    for name, run in named.items():
        cautions = (run.metrics.get("caution"), run.definition_note, run.truncation_warning)
        notes += [f"{name}: {caution}" for caution in cautions if caution]
    comparison = Comparison(
        named,
        pd.concat(intervals, ignore_index=True),
        pd.DataFrame(differences, columns=_DIFFERENCE_COLUMNS),
        notes,
    )
    if out is not None:
        # Matplotlib is slow to import.
        from sepsis_warehouse.report.comparison import write_comparison

        write_comparison(comparison, Path(out))
    return comparison


def _name_runs(runs: list[Run]) -> dict[str, Run]:
    """Use only the directory's name, since the rest of a path may name a person."""
    named: dict[str, Run] = {}
    for number, run in enumerate(runs, start=1):
        run.require_outcomes()
        name = run.path.resolve().name
        named[f"{name} ({number})" if name in named else name] = run
    return named


def _group_paired_runs(rows: dict[str, pd.DataFrame]) -> list[list[str]]:
    groups: list[list[str]] = []
    for name, predictions in rows.items():
        if same := next((group for group in groups if _has_same_rows(rows[group[0]], predictions)), None):
            same.append(name)
        else:
            groups.append([name])
    return groups


def _has_same_rows(left: pd.DataFrame, right: pd.DataFrame) -> bool:
    columns = [*_KEYS, "patient_id", "label", "alert_gain"]
    return left.filter(columns).equals(right.filter(columns))


def _format_unpaired_note(runs: dict[str, Run], rows: dict[str, pd.DataFrame], first: str, other: str) -> str:
    left, right = (set(rows[name]["stay_id"].unique()) for name in (first, other))
    if runs[first].options["task"] != runs[other].options["task"]:
        reason = "they are of different tasks"
    elif left == right:
        reason = "their stays have the same ids but different hours or labels"
    else:
        reason = (
            f"they were not scored on the same patients ({len(right):,} and {len(left):,} stays, with "
            f"{len(left & right):,} ids in common)"
        )
    return (
        f"{other} cannot be paired with {first}: {reason}. A gap between them may come from the data and not "
        "from the models. To pair runs, train them on the same data with the same seed and test_share, "
        "or validate both on one other warehouse."
    )
