"""Hashes of short runs of one variable's values, which identify a stay without its ids or times.

Each variable is hashed alone and by order of measurement, so a signature does not change with another
variable's code or unit, with a shift of the dates, or with the time at which a value was stored.
"""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sepsis_warehouse.modelling.data import format_query
from sepsis_warehouse.modelling.data.dataset import WarehouseDataset

# Each variable's decimals and window length. A variable with few distinct values needs a longer window.
# SpO2 has so few that different patients share twelve values in a row.
VARIABLES = {
    "heart_rate": (0, 6),
    "systolic_pressure": (0, 5),
    "mean_arterial_pressure": (0, 6),
    "diastolic_pressure": (0, 6),
    "respiratory_rate": (0, 8),
    "temperature": (1, 7),
    "glucose": (0, 4),
    "platelets": (0, 4),
    "wbc": (1, 4),
    "hemoglobin": (1, 5),
    "bun": (0, 6),
}
PREFIX_LENGTH = 3
_EVENTS = '"clinical"."int_stay_events"'


@dataclass(frozen=True)
class Signatures:
    """Of one variable, either as charted or by the hour. `stay_index` is a row number in `read_stays`.

    `windows` has `stay_index`, `position` and `signature` for every window. `prefixes` has `stay_index` and a
    `signature` of the first values with age and sex, for stays that are too short for a window.
    """

    variable: str
    window_length: int
    windows: pd.DataFrame
    prefixes: pd.DataFrame

    def sample_signatures(self) -> pd.DataFrame:
        """What a run stores: each stay's prefix, and its first, second and last disjoint windows."""
        position, length = self.windows["position"], self.window_length
        last = position.groupby(self.windows["stay_index"]).transform("max")
        is_sampled = position.isin([0, length]) | ((position == last) & (position >= 2 * length))
        return pd.concat([self.windows.loc[is_sampled, ["stay_index", "signature"]], self.prefixes])


def read_stays(dataset: WarehouseDataset) -> pd.DataFrame:
    """Every stay, in the cohort or not: text `stay_id` and `patient_id`, `icu_in_at`, age and sex."""
    patient_id, icu_in_at = ("patient_id", "icu_in_at") if dataset.has_events else ("stay_id", "null")
    stays = dataset.get_relation("stays")
    query = format_query("stay_keys", patient_id=patient_id, icu_in_at=icu_in_at, stays=stays)
    return dataset.connection.execute(query).df()


def compute_signatures(
    dataset: WarehouseDataset, stays: pd.DataFrame, variables: Iterable[str] = VARIABLES
) -> Iterator[Signatures]:
    """For these rows of `read_stays`, one variable at a time to bound the memory."""
    dataset.connection.register("signed_stays", stays[["stay_id"]].assign(stay_index=stays.index))
    demographics = (np.floor(stays["age_years"].fillna(-1)) * 3 + stays["is_male"].fillna(2)).astype("int64")
    for variable in variables:
        decimals, length = VARIABLES[variable]
        for query in _get_series_queries(dataset, variable):
            series = dataset.connection.sql(
                format_query("rounded_series", series=query, scale=10**decimals)
            ).df()
            # Duplicate rows and values that were carried forward differ between exports.
            series = series[series.diff().ne(0).any(axis=1)]
            series = series.assign(position=series.groupby("stay_index").cumcount())
            prefixes = _hash_windows(series[series["position"] < PREFIX_LENGTH], variable, PREFIX_LENGTH)
            salted = prefixes["signature"] ^ prefixes["stay_index"].map(demographics).astype("int64")
            prefixes = prefixes[["stay_index"]].assign(signature=salted)
            yield Signatures(variable, length, _hash_windows(series, variable, length), prefixes)


def _get_series_queries(dataset: WarehouseDataset, variable: str) -> Iterator[str]:
    """Hourly values match across a change of sampling rate, and charted ones across a change of known_at."""
    if variable in dataset.variables:
        observations = dataset.get_relation("observations_hourly")
        yield f"select stay_id, hour as measured, {variable} as value from {observations}"
    if dataset.has_events and _EVENTS in dataset.relations:
        yield format_query("charted_values", variable=variable, releases=dataset.release.split("+"))


def _hash_windows(series: pd.DataFrame, variable: str, length: int) -> pd.DataFrame:
    stay_index, values = series["stay_index"].to_numpy(), series["rounded"].to_numpy().astype(np.uint64)
    count = max(len(series) - length + 1, 0)
    hashes = np.full(count, zlib.crc32(variable.encode()), dtype=np.uint64)
    # Another patient may well alternate between the same two values.
    is_varied = np.zeros(count, dtype=bool)
    for offset in range(length):
        value = values[offset : offset + count]
        hashes = _mix_bits(hashes + value)
        is_varied |= (value != values[:count]) & (value != values[1 : count + 1])
    windows = series.iloc[:count][["stay_index", "position"]].assign(signature=hashes.view(np.int64))
    is_within_stay = stay_index[:count] == stay_index[length - 1 :]
    return windows[is_within_stay & (is_varied | (length == PREFIX_LENGTH))]


def _mix_bits(bits: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser. Runs store its results, so it cannot be a library's hash, which may change."""
    bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> 31)
