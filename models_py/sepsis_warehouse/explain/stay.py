"""The local explanation of one stay's risk."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.explain.breakdown import BreakDown, compute_break_down
from sepsis_warehouse.explain.summary import Alert, find_main_alert, format_summary
from sepsis_warehouse.explain.variables import Variable, group_by_variable
from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.modelling.stack import Stack
from sepsis_warehouse.runs import Run
from sepsis_warehouse.runs.run import convert_to_json

_CONCURRENT_NOTE = (
    "The model compares cases with matched controls, so its risks are not a ward's hourly ones."
)
_AGGREGATE_NOTE = "The baseline is the risk of averaged patients, which differs from the patients' mean risk."
SYNTHETIC_NOTE = "SYNTHETIC DATA: this says nothing about real patients."
KEY_VITALS = ("heart_rate", "mean_arterial_pressure", "temperature", "respiratory_rate", "spo2")
STAY_TABLES = ("stay_risks", "stay_contributions", "stay_concentration", "stay_timeline", "stay_alert_change")


@dataclass(frozen=True, repr=False)
class StayExplanation:
    """The explanation of one stay at one hour.

    Attributes
    ----------
    stay_id, hour
        The explained row.
    baseline, probability, threshold : float
        The stack's mean risk over the background rows, its risk for this row, and its alert threshold.
    contributions : DataFrame
        `feature`, `value`, `unit`, `contribution`, `variable`, `is_interaction` and `hours_old`. The
        contributions sum to `probability - baseline`. `break_down` has those of every model.
    outcome, is_sepsis, onset_hour
        "sepsis" or "septic shock", whether the stay had it, and its onset. Unknown values are None.
    alert, alert_hour, first_alert_hour
        The true-positive alert, else the longest; its first hour; and the stay's first alerted hour.
    timeline : DataFrame
        `hour`, each model's risk, `alert` and the main vital signs.
    alert_change : DataFrame
        The `contribution` of each `variable` as it changed from `previous_value` to `value` at
        `alert_hour`. Empty if there is no alert, or it starts in the stay's first hour.
    notes : list of str
        Caveats, such as that the model was trained on this patient.
    """

    stay_id: Any
    hour: int
    threshold: float
    outcome: str
    is_sepsis: bool | None
    onset_hour: int | None
    first_alert_hour: int | None
    alert: Alert | None
    break_down: BreakDown
    timeline: pd.DataFrame
    alert_change: pd.DataFrame
    notes: list[str]

    def __repr__(self) -> str:
        steps = self.contributions[["feature", "value", "contribution"]]
        largest = steps.sort_values("contribution", key=abs, ascending=False).head(5)
        lines = [
            f"Stay {self.stay_id} at hour {self.hour}: risk {self.probability:.1%}, "
            f"baseline {self.baseline:.1%}, threshold {self.threshold:.1%}",
            self.summary,
            *self.notes,
            largest.to_string(index=False, float_format="{:.3g}".format),
        ]
        return "\n".join(lines)

    @property
    def baseline(self) -> float:
        return float(self.break_down.baseline[STACK])

    @property
    def probability(self) -> float:
        return float(self.break_down.probability[STACK])

    @property
    def contributions(self) -> pd.DataFrame:
        steps = self.break_down.steps.rename(columns={"label": "feature", STACK: "contribution"})
        return steps[["feature", "value", "unit", "contribution", "variable", "is_interaction", "hours_old"]]

    @property
    def alert_hour(self) -> int | None:
        return self.alert.first_hour if self.alert else None

    @property
    def summary(self) -> str:
        """The outcome and the alert, in words."""
        return format_summary(self.is_sepsis, self.onset_hour, self.alert, self.outcome)

    def to_tables(self) -> dict[str, pd.DataFrame]:
        """Return every table by name, with `stay_id` as its first column."""
        break_down = self.break_down
        risks = pd.DataFrame({"baseline": break_down.baseline, "probability": break_down.probability})
        at_hour = [
            risks.reset_index(names="model"),
            break_down.to_frame(),
            break_down.compute_concentration(),
        ]
        tables = [*(table.assign(hour=self.hour) for table in at_hour), self.timeline, self.alert_change]
        return {
            name: table.assign(stay_id=self.stay_id)[["stay_id", *table]]
            for name, table in zip(STAY_TABLES, tables, strict=True)
        }

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `sepsis explain --json` prints."""
        keys = ("stay_id", "hour", "baseline", "probability", "threshold")
        result = {key: getattr(self, key) for key in (*keys, "first_alert_hour", "alert_hour", "onset_hour")}
        result["contributions"] = self.contributions.to_dict("records")
        result["models"] = {
            model: {
                "baseline": self.break_down.baseline[model],
                "probability": self.break_down.probability[model],
                "contributions": self.break_down.steps[model].tolist(),
            }
            for model in self.break_down.baseline.index.drop(STACK)
        }
        result |= {"alert_change": self.alert_change.to_dict("records"), "notes": self.notes}
        return convert_to_json(result)


def explain_observations(
    run: Run,
    observed: pd.DataFrame,
    feature_frame: pd.DataFrame,
    background: np.ndarray,
    hour: int | None,
    *,
    notes: list[str],
    is_sepsis: bool | None = None,
    onset_hour: int | None = None,
) -> StayExplanation:
    """`observed` has one stay's rows of observations_hourly, in order, and `feature_frame` their features."""
    stack, stay_id, hours = run.stack, observed["stay_id"].tolist()[0], observed["hour"].tolist()
    if hour is not None and hour not in hours:
        raise SepsisError(f"Stay {stay_id} has no hour {hour}. Its hours run from {hours[0]} to {hours[-1]}.")
    variables = group_by_variable(run.feature_dictionary, run.feature_names)
    features, risks = feature_frame.to_numpy(), stack.predict_all_models(feature_frame)
    alerts = risks[STACK].to_numpy() >= stack.threshold_
    alert = find_main_alert(np.array(hours), alerts, onset_hour)
    if hour is None:
        hour = hours[alert.row_index if alert else int(risks[STACK].argmax())]
    break_down = compute_break_down(stack, features[hours.index(hour)], background, variables)
    steps = break_down.steps.assign(hours_old=_compute_value_ages(break_down.steps, "value", observed, hour))
    return StayExplanation(
        stay_id=stay_id,
        hour=hour,
        threshold=stack.threshold_,
        outcome=run.outcome_name,
        is_sepsis=is_sepsis,
        onset_hour=onset_hour,
        first_alert_hour=hours[int(alerts.argmax())] if alert else None,
        alert=alert,
        break_down=replace(break_down, steps=steps),
        timeline=observed[["hour"]].join(risks).assign(alert=alerts).join(observed.filter(KEY_VITALS)),
        alert_change=_explain_alert_change(stack, variables, features, observed, alert),
        notes=list(dict.fromkeys([*_list_run_notes(run), *notes])),
    )


def _list_run_notes(run: Run) -> list[str]:
    notes = [
        SYNTHETIC_NOTE if run.is_synthetic else None,
        run.truncation_warning,
        _AGGREGATE_NOTE if run.background is not None and "background" not in run.patient_tables else None,
        run.definition_note,
        _CONCURRENT_NOTE if run.options["task"] == "concurrent" else None,
    ]
    return [note for note in notes if note]


def _compute_value_ages(steps: pd.DataFrame, value: str, observed: pd.DataFrame, hour: int) -> pd.Series:
    """Compute the hours since each step's `value` was recorded. NaN for derived variables such as scores."""
    history = observed.set_index("hour").loc[:hour]
    recorded_hours = steps["variable"].map({name: history[name].last_valid_index() for name in history})
    return (hour - recorded_hours.astype(float)).where(steps[value].notna())


def _explain_alert_change(
    stack: Stack, variables: list[Variable], features: np.ndarray, observed: pd.DataFrame, alert: Alert | None
) -> pd.DataFrame:
    """Break down the change in risk from the hour before `alert` to its first hour."""
    dtypes = {"hour": int, "variable": "str", "label": "str", "unit": "str", "previous_value": float}
    dtypes |= {"value": float, "is_interaction": bool}
    dtypes |= dict.fromkeys(["contribution", "previous_hours_old", "hours_old"], float)
    if alert is None or alert.row_index == 0:
        return pd.DataFrame(columns=list(dtypes)).astype(dtypes)
    previous_row, previous_hour = features[alert.row_index - 1], observed["hour"].iloc[alert.row_index - 1]
    steps = compute_break_down(stack, features[alert.row_index], previous_row[np.newaxis], variables).steps
    previous = {variable.name: variable.get_value(previous_row) for variable in variables}
    steps["previous_value"] = steps["variable"].map(previous)
    steps["previous_hours_old"] = _compute_value_ages(steps, "previous_value", observed, previous_hour)
    steps["hours_old"] = _compute_value_ages(steps, "value", observed, alert.first_hour)
    steps = steps.assign(hour=alert.first_hour, contribution=steps[STACK])
    changed = steps.loc[steps["contribution"] != 0, list(dtypes)]
    return changed.sort_values("contribution", key=abs, ascending=False, ignore_index=True)


def select_example_stays(run: Run) -> list[Any]:
    """Select up to two evaluated stays: a true and a false positive, preferably alerted after hour 12."""
    run.require_outcomes()
    rows = run.predictions
    stays = rows.groupby("stay_id").agg(is_case=("label", "max"), peak=(STACK, "max"))
    first_alerts = rows[rows["alert"]].drop_duplicates("stay_id").set_index("stay_id")
    stays = stays.join(first_alerts[["hour", "label"]], how="inner")
    stays["has_history"] = stays["hour"] >= 12
    ranked = stays.sort_values(["has_history", "label", "peak"], ascending=False, kind="stable")
    return ranked.drop_duplicates("is_case").sort_values("is_case", ascending=False).index.tolist()
