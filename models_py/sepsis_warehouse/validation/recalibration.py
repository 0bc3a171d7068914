"""Recalibrates a run and resets its threshold for another hospital, without refitting its base models."""

from copy import copy
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.output_directory import create_output_directory
from sepsis_warehouse.ingest.registry import SourceName
from sepsis_warehouse.modelling.data import splits
from sepsis_warehouse.modelling.data.dataset import WarehouseDataset, open_dataset
from sepsis_warehouse.modelling.data.observations import read_observed_hours
from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.modelling.evaluation.breakdowns import count_outcomes
from sepsis_warehouse.modelling.evaluation.held_out import HeldOut
from sepsis_warehouse.modelling.metrics import measure
from sepsis_warehouse.modelling.overlap.signatures import read_stays
from sepsis_warehouse.modelling.threads import limit_threads
from sepsis_warehouse.modelling.training.calibration import (
    Calibration,
    Calibrator,
    check_alert_share,
    cross_fit,
)
from sepsis_warehouse.runs.patient_overlap import FittedPatients
from sepsis_warehouse.runs.run import Run
from sepsis_warehouse.validation.external_dataset import ExternalDataset, load_fitted_run

# Of each outcome, to fit an intercept, a slope and a threshold. Fewer would leave a fold with one case.
MIN_RECALIBRATION_PATIENTS = 10


def adapt(
    run: str | Path | Run,
    out: str | Path,
    db: str | Path = "warehouse.duckdb",
    *,
    source: SourceName | None = None,
    alert_share: float | None = None,
) -> Run:
    """Recalibrate a run's risks, and select its threshold again, on a warehouse's patients.

    Parameters
    ----------
    run : str, Path or Run
        A run that `train` or `adapt` wrote.
    out : str or Path
        The directory to write, which must be new.
    db : str or Path
        The warehouse.
    source : str, optional
        One of its sources, by default the first that it has of physionet, mimic, eicu and site.
    alert_share : float, optional
        The alert rate to set the threshold for, as a fraction of hours. With it, labels are optional: without
        enough of them, only the threshold changes.

    Returns
    -------
    Run
        Fitted to every patient. Its `metrics` are from five-fold cross-validation, and `unadapted` and
        `adapted` there compare it with the original.
    """
    run = load_fitted_run(run)
    check_alert_share(alert_share, run.options["task"])
    with (
        open_dataset(db, source, run.outcome) as dataset,
        create_output_directory(Path(out)) as output,
        limit_threads(),
    ):
        external, skip_reason = _select_patients(run, dataset, alert_share)
        rows, base_scores = external.rows, external.predict_base_models()
        meta_learner = run.stack.meta_learner_
        calibrator = Calibrator(dataset.has_events, not run.truncation_warning, alert_share)

        def fit(fold_rows: pd.DataFrame, scores: pd.DataFrame) -> Calibration:
            if skip_reason and alert_share:
                return meta_learner.with_alert_rate(scores, alert_share), None
            return calibrator.fit(meta_learner.recalibrate, fold_rows, scores)

        labels = rows.get("label", np.zeros(len(rows)))
        fold = splits.assign_patient_folds(rows["patient_id"], labels, splits.FOLD_COUNT, run.options["seed"])
        held_out = cross_fit(fit, rows, base_scores, fold)
        stack = copy(run.stack)
        stack.meta_learner_, challenge = fit(rows, base_scores)

        if "label" in rows:
            metrics = external.evaluate(held_out)
        else:
            alerts = {"share_of_hours_alerted": held_out.alerts[STACK].mean()}
            metrics = {"counts": count_outcomes(rows), "alerts": alerts}
        unadapted = HeldOut.from_base_models(rows, base_scores, meta_learner, None)
        metrics |= {
            "evaluated_on": f"{splits.FOLD_COUNT} folds by patient, each adapted on the others",
            "not_recalibrated": skip_reason,
            "unadapted": _summarize(unadapted),
            "adapted": _summarize(held_out),
        }
        options = {"is_recalibrated": not skip_reason, "alert_share": alert_share}
        manifest = run.manifest | {"adapted_on": {"source": dataset.source, "data": external.data, **options}}
        # A new threshold alone leaves the risks, and so the challenge's score, as they were.
        if not skip_reason:
            manifest["challenge"] = challenge and asdict(challenge)
        adapted = replace(run, stack=stack, manifest=manifest)
        stays = rows[["stay_id", "patient_id"]].assign(part=splits.get_fold_names(fold))
        stays = stays.drop_duplicates("stay_id")
        result = external.create_run(adapted, Path(out), metrics, held_out, stays)
        earlier = run.fitted_patients
        added = FittedPatients.from_split(stays, dataset, external.data, first_index=len(earlier.datasets))
        fitted_tables = {"patient_signatures": added.stays, "earlier_patients": earlier.stays}
        result = replace(
            result,
            patient_tables=result.patient_tables | fitted_tables,
            fitted_datasets=earlier.datasets + added.datasets,
        )
        result.write(output.files)
    return result


def _select_patients(
    run: Run, dataset: WarehouseDataset, alert_share: float | None
) -> tuple[ExternalDataset, str | None]:
    """Return the patients to adapt to, and the reason if they are insufficient for recalibration."""
    external: ExternalDataset | None
    try:
        external = ExternalDataset(run, dataset, dataset.read_rows(run.options["task"]))
    except SepsisError:
        external, skip_reason = None, "Some or all of these stays have no label."
    else:
        if splits.has_enough_patients(external.rows, MIN_RECALIBRATION_PATIENTS):
            return external, None
        cases, controls = splits.count_patients_by_outcome(external.rows)
        skip_reason = (
            f"Recalibration requires {MIN_RECALIBRATION_PATIENTS} patients with {run.outcome_name} and as "
            f"many without, whom the run was not fitted to; got {cases} and {controls}."
        )
    if not alert_share:
        raise SepsisError(
            f"{skip_reason} Pass alert_share (--alert-share), such as 0.05, to set the threshold alone."
        )
    if external is None or external.rows["label"].nunique() < 2:
        hours = read_observed_hours(dataset)
        patient_ids = (
            hours["stay_id"].astype("str").map(read_stays(dataset).set_index("stay_id")["patient_id"])
        )
        external = ExternalDataset(run, dataset, hours.assign(patient_id=patient_ids))
    if (patients := external.rows["patient_id"].nunique()) < MIN_RECALIBRATION_PATIENTS:
        raise SepsisError(
            f"A threshold requires {MIN_RECALIBRATION_PATIENTS} patients that the run was not "
            f"fitted to; got {patients}."
        )
    return external, skip_reason


def _summarize(held_out: HeldOut) -> dict[str, float]:
    """Return the metrics that recalibration can change."""
    rows, (risk, alert) = held_out.rows, held_out.get_outputs()[STACK]
    metrics = {"share_alerted": alert.mean(), "predicted": risk.mean()}
    if "label" in rows:
        metrics |= {"observed": rows["label"].mean()} | measure(rows, risk, alert)
    return metrics
