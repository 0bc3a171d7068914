"""The BayeStack paper's window statistics for every hour of some stays, from their stored observations."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from benchmarks.inputs import Inputs, make_warehouse
from benchmarks.measuring import Job, create_python_side
from benchmarks.with_pandas import VARIABLES
from sepsis_warehouse import connect

# About 8,000 stays.
CHOSEN = "stay_id < 'p010300'"
MEASUREMENTS = list(VARIABLES.index[VARIABLES["kind"] != "context"])
# The 1 h window is the value itself, which nobody would compute.
WINDOWS = (2, 4, 8, 24, 48)
STATISTICS = {"mean": "mean", "median": "median", "sd": "std"}
NAMES = [
    f"{name}_{statistic}_{hours}h" for hours in WINDOWS for statistic in STATISTICS for name in MEASUREMENTS
]


def compute_digest(statistics: pl.DataFrame) -> tuple[int, np.ndarray]:
    """Later, ours forgets a value that is over 48 hours old, and the baseline is spared that work."""
    early = statistics.filter(pl.col("hour") <= pl.col("hour").min().over("stay_id") + max(WINDOWS))
    return len(statistics), early.select(pl.col(NAMES).cast(pl.Float64).sum()).to_numpy()


def prepare_sql(inputs: Inputs) -> Callable[[], Any]:
    connection = connect(inputs.warehouse)
    connection.execute("set enable_progress_bar = false")

    def work() -> Any:
        query = f"select stay_id, hour, {', '.join(NAMES)} from physionet.window_statistics where {CHOSEN}"
        table = connection.sql(query).to_arrow_table()
        return lambda: compute_digest(pl.DataFrame(table))

    return work


def prepare_polars(inputs: Inputs) -> Callable[[], Any]:
    connection = connect(inputs.warehouse)

    def work() -> Any:
        query = f"from physionet.observations_hourly where {CHOSEN} order by stay_id, hour"
        rows = pl.DataFrame(connection.sql(query).to_arrow_table()).with_columns(
            pl.col(MEASUREMENTS).forward_fill().over("stay_id")
        )
        # A backward fill must not bring a first value to the hours before it.
        filled = rows.with_columns(
            pl.col(MEASUREMENTS).backward_fill().over("stay_id"),
            pl.col(MEASUREMENTS).is_not_null().name.suffix("_is_known"),
        )
        table = filled.select(
            "stay_id",
            "hour",
            *(
                pl.when(f"{name}_is_known")
                .then(getattr(pl.col(name), f"rolling_{method}")(hours, min_samples=1).over("stay_id"))
                .alias(f"{name}_{statistic}_{hours}h")
                for hours in WINDOWS
                for statistic, method in STATISTICS.items()
                for name in MEASUREMENTS
            ),
        )
        return lambda: compute_digest(table)

    return work


def compare_sums(ours: tuple[int, np.ndarray], theirs: tuple[int, np.ndarray]) -> str:
    assert ours[0] == theirs[0]
    # Running sums leave rounding noise in the spread of a constant window.
    np.testing.assert_allclose(ours[1], theirs[1], rtol=1e-4, atol=0.05)
    return f"{len(NAMES)} columns of {ours[0]:,} rows have the same sums over each stay's first 49 hours."


JOBS = {
    "windows": Job(
        {"view": create_python_side(prepare_sql), "Polars": create_python_side(prepare_polars)},
        compare_sums,
        make_warehouse,
    )
}
