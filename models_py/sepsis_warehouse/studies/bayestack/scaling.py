"""Table 13 and section 4.5.1: time and memory, by the number of patients."""

import pickle
import time
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd

from sepsis_warehouse.common.progress import step
from sepsis_warehouse.modelling.data.splits import has_enough_patients
from sepsis_warehouse.modelling.stack import Stack
from sepsis_warehouse.modelling.training.trainer import Trainer
from sepsis_warehouse.studies.bayestack.experiment import Experiment, sample_patients
from sepsis_warehouse.studies.bayestack.protocol import MIN_PATIENTS_PER_OUTCOME, PUBLISHED


def measure_training_times(experiment: Experiment) -> pd.DataFrame:
    """Time features and fitting with the paper's hyperparameters, up to the available patient count."""
    published = PUBLISHED.read("table_13", "patients").add_prefix("paper_")
    available = experiment.hourly_rows["patient_id"].nunique()
    sizes = [size for size in published.index if size < available] + [available]
    timings = []
    for size in sizes:
        patients = sample_patients(experiment.hourly_rows, size, experiment.seed)["patient_id"]
        rows = experiment.matched_rows[experiment.matched_rows["patient_id"].isin(patients)]
        if has_enough_patients(rows, MIN_PATIENTS_PER_OUTCOME):
            measure = partial(_time_training, experiment, size, rows)
            timings.append(experiment.checkpoints.get_or_compute(f"timing {size}", measure))
    table = pd.concat(timings).merge(published.reset_index(), on="patients", how="outer")
    return table.astype({"rows": "Int64"})


def tabulate_costs(experiment: Experiment, timings: pd.DataFrame) -> pd.DataFrame:
    """Return time and memory for all patients. Times are CPU time, which depends little on system load."""
    ours = timings.dropna(subset="rows").iloc[-1].rename({"cpu_minutes": "training_minutes"})
    ours["peak_megabytes"] = _measure_peak_bytes(experiment) / 1e6
    times = ["training_minutes", "ms_to_predict_one_row", "ms_per_row_in_bulk"]
    table = ours[[*times, "peak_megabytes", "model_megabytes"]].astype(float).to_frame("ours")
    return table.join(PUBLISHED.read("section_4_5_1", "measure")).reset_index(names="measure")


def _measure_peak_bytes(experiment: Experiment) -> int:
    """Trace the arrays in training. Tracing is slow and misses trees, so each base model fits only one."""
    stack = experiment.recipe.stack
    stack = stack.with_hyperparameters({name: {"n_estimators": 1} for name in stack.get_base_models()})
    tracemalloc.start()
    try:
        with step("Measuring memory"):
            stack.fit_training_set(
                experiment.create_training_set(experiment.matched, np.ones_like(experiment.matched.is_test))
            )
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _time_training(experiment: Experiment, patient_count: int, rows: pd.DataFrame) -> pd.DataFrame:
    trainer = Trainer(experiment.dataset, experiment.recipe, trials=0, seed=experiment.seed)
    with step(f"Timing {patient_count:,} patients"):
        wall_seconds, cpu_seconds = time.perf_counter(), time.process_time()
        training_set = trainer.read_training_set(rows)
        stack = experiment.recipe.stack.with_hyperparameters({}).fit_training_set(training_set)
        wall_seconds, cpu_seconds = time.perf_counter() - wall_seconds, time.process_time() - cpu_seconds
        timing = {
            "minutes": wall_seconds / 60,
            "cpu_minutes": cpu_seconds / 60,
            "ms_per_patient": 1000 * wall_seconds / patient_count,
            "ms_to_predict_one_row": _measure_ms_per_row(stack, np.split(training_set.features[:10], 10)),
            "ms_per_row_in_bulk": _measure_ms_per_row(stack, [training_set.features]),
            "model_megabytes": len(pickle.dumps(stack)) / 1e6,
        }
    return pd.DataFrame([{"patients": patient_count, "rows": len(rows), **timing}])


def _measure_ms_per_row(stack: Stack, batches: list[np.ndarray]) -> float:
    start = time.process_time()
    for batch in batches:
        stack.meta_learner_.add_stack_probability(stack.predict_base_models(batch))
    return 1000 * (time.process_time() - start) / sum(map(len, batches))
