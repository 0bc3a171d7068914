"""Explains stays of a warehouse or of hourly records. It needs no labels."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.explain.context import ExplanationContext, open_explanation_context
from sepsis_warehouse.explain.stay import SYNTHETIC_NOTE, StayExplanation, explain_observations
from sepsis_warehouse.inference.records import read_records
from sepsis_warehouse.modelling.data.observations import read_observed_hours, read_observed_stays
from sepsis_warehouse.modelling.data.pooled import ID_SEPARATOR, group_by_source, read_all_sources
from sepsis_warehouse.modelling.threads import limit_threads
from sepsis_warehouse.runs import Run, load_run
from sepsis_warehouse.runs.background import select_background_rows


def _find_stay(stay: object, stay_ids: list[Any], location: str) -> Any:
    """Match `stay` as text, with or without its source prefix. 7 also matches p000007."""
    for pattern in (r"(.*)", rf"\w+{ID_SEPARATOR}(.*)", rf"(?:\w+{ID_SEPARATOR})?[pP]?0*(\d+)"):
        matches = ((stay_id, re.fullmatch(pattern, str(stay_id), re.DOTALL)) for stay_id in stay_ids)
        matched = [stay_id for stay_id, match in matches if match and match[1] == str(stay)]
        if len(matched) > 1:
            raise SepsisError(f"Ambiguous stay {stay}: expected a full id, {' or '.join(map(str, matched))}.")
        if matched:
            return matched[0]
    raise SepsisError(f"There is no stay {stay} in {location}. Its stays have ids such as {stay_ids[0]}.")


class StayExplainer:
    """Explains any number of stays against one background sample. `open_explainer` creates it."""

    def __init__(self, context: ExplanationContext) -> None:
        self.context, self.run, self.dataset = context, context.run, context.dataset

    @cached_property
    def background(self) -> np.ndarray:
        """The run's background sample or, if it was saved without one, a sample of the warehouse."""
        if self.run.background is not None:
            return self.run.background.to_numpy()
        rows = (
            self.run.predictions
            if self.context.is_evaluated_data and "predictions" in self.run.patient_tables
            else read_all_sources(self.dataset, read_observed_hours)
        )
        return self.context.read_features(select_background_rows(rows)).to_numpy()

    @cached_property
    def _stay_ids(self) -> list[Any]:
        return read_all_sources(self.dataset, read_observed_stays)["stay_id"].tolist()

    def read_observations(self, stay: object) -> pd.DataFrame:
        """Read the stay's rows of observations_hourly."""
        stay_id = _find_stay(stay, self._stay_ids, f"the {self.dataset.source} data of {self.context.db}")
        dataset, _, rows = next(group_by_source(self.dataset, pd.DataFrame({"stay_id": [stay_id]})))
        return dataset.read_observations(rows["stay_id"]).sort_by("hour").to_pandas().assign(stay_id=stay_id)

    def explain(self, stay: object, hour: int | None = None) -> StayExplanation:
        """Explain `stay` at `hour`, as `explain_stay` does."""
        observed = self.read_observations(stay)
        stays = self.dataset.stays
        stay_rows = stays[stays["stay_id"] == observed["stay_id"].iloc[0]].to_dict("records")
        attributes = {name: value for row in stay_rows for name, value in row.items() if pd.notna(value)}
        return explain_observations(
            self.run,
            observed,
            self.context.read_features(observed[["stay_id", "hour"]]),
            self.background,
            hour,
            notes=self._list_notes(attributes.get("patient_id")),
            is_sepsis=attributes.get("is_sepsis"),
            onset_hour=int(attributes["onset_hour"]) if attributes.get("is_onset_known") else None,
        )

    def _list_notes(self, patient_id: object) -> list[str]:
        context, notes = self.context, [SYNTHETIC_NOTE] * self.dataset.is_synthetic
        if self.run.has_outcomes and not context.is_evaluated_data:
            where = "this one" if self.run.background is None else "that one, as saved with the run"
            notes.append(
                f"{context.db} is not the warehouse that the run was evaluated on. "
                f"The baseline is the mean risk in {where}."
            )
        if patient_id is None:
            notes.append("This stay is outside the cohort that models are trained and tested on.")
        elif context.is_training_patient(patient_id):
            notes.append("The model was trained on this patient, so it may fit them better than a new one.")
        elif context.is_evaluated_data and "split" not in self.run.patient_tables:
            notes.append(
                "The model may have been trained on this patient. Without split.parquet that is unknown."
            )
        return notes


@contextmanager
def open_explainer(
    run: str | Path | Run, db: str | Path, *, source: str | None = None
) -> Iterator[StayExplainer]:
    """Load a run and its background sample once, to explain many stays.

    Parameters
    ----------
    run, db, source
        As for `explain_stay`.

    Yields
    ------
    StayExplainer
        Its `explain(stay, hour=None)` returns a `StayExplanation`.
    """
    with open_explanation_context(run, db, source) as context:
        yield StayExplainer(context)


def explain_stay(
    run: str | Path | Run, db: str | Path, stay: object, hour: int | None = None, *, source: str | None = None
) -> StayExplanation:
    """Break one stay's risk down into additive contributions.

    Parameters
    ----------
    run : str, Path or Run
        The run, or its directory.
    db : str or Path
        The warehouse that has the stay.
    stay : str or int
        The stay_id. 7 also matches p000007.
    hour : int, optional
        By default the start of the true-positive alert, else of the longest, else the hour of highest risk.
    source : str, optional
        By default the run's own source, if the warehouse has it.

    Returns
    -------
    StayExplanation
    """
    with open_explainer(run, db, source=source) as explainer:
        return explainer.explain(stay, hour)


def explain_records(
    run: str | Path | Run,
    records: str | Path | pd.DataFrame,
    stay: object = None,
    hour: int | None = None,
    *,
    units: Mapping[str, str] | None = None,
) -> StayExplanation:
    """Explain a new patient's risk from hourly records. Any label in them is ignored.

    Parameters
    ----------
    run, hour
        As for `explain_stay`.
    records : str, Path or DataFrame
        Hourly files or rows, as `predict` takes them.
    stay : str or int, optional
        The stay_id. Required if `records` has several stays.
    units : mapping of str to str, optional
        The unit of each column that is not in its default unit.

    Returns
    -------
    StayExplanation
    """
    with limit_threads():
        run = load_run(run)
        if run.background is None:
            raise SepsisError(
                f"{run.path} was saved without a background sample. Train it again, or build the "
                "records into a warehouse and use explain_stay (--db)."
            )
        loaded = read_records(run, records, units)
        stay_ids = loaded.keys["stay_id"].unique().tolist()
        if stay is None and len(stay_ids) > 1:
            raise SepsisError(
                f"The records hold {len(stay_ids):,} stays. Set stay (--stay), such as to {stay_ids[0]}."
            )
        stay_id = stay_ids[0] if stay is None else _find_stay(stay, stay_ids, "the records")
        observations = loaded.clean_rows(np.flatnonzero(loaded.keys["stay_id"] == stay_id)).sort_by("hour")
        observed = observations.to_pandas()
        features = run.compute_features(observations, observed)
        return explain_observations(run, observed, features, run.background.to_numpy(), hour, notes=[])
