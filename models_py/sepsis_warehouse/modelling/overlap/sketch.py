"""A count sketch (Charikar et al. 2002) of a set of stays: it shows that two sets overlap, but not in whom.

Each stay adds 1 or -1 to one bucket for each of four variables. A bucket is a sum over about eight stays, or
over four in a small set, whose overlap would otherwise not show.
"""

from collections.abc import Iterable

import numpy as np

from sepsis_warehouse.modelling.overlap.signatures import Signatures

SKETCH_VARIABLES = ("heart_rate", "systolic_pressure", "mean_arterial_pressure", "diastolic_pressure")
# In standard deviations. Disjoint sets exceed it about 3 times in 100,000.
OVERLAP_Z_SCORE = 4
_SMALL_SET_BUCKET_COUNT = 128


def select_tokens(signatures: Iterable[Signatures]) -> np.ndarray:
    """Each stay's first window of each variable, from the last series given, which is the charted one."""
    tokens = {
        series.variable: series.windows.loc[series.windows["position"] == 0, "signature"].to_numpy()
        for series in signatures
        if series.variable in SKETCH_VARIABLES
    }
    return np.unique(np.concatenate([np.empty(0, dtype=np.int64), *tokens.values()]))


def build_sketch(tokens: np.ndarray) -> list[int]:
    bucket_count = max(len(tokens) // 8, min(len(tokens) // 4, _SMALL_SET_BUCKET_COUNT), 1)
    buckets, signs = _assign_buckets(tokens, bucket_count)
    return np.bincount(buckets, signs, bucket_count).astype(int).tolist()


def compute_overlap_z_score(sketch: list[int], tokens: np.ndarray) -> float:
    """About standard normal if none of `tokens` is in the sketch, since their signs are then random."""
    buckets, signs = _assign_buckets(tokens, len(sketch))
    terms = signs * np.array(sketch)[buckets]
    return float(terms.sum() / np.sqrt(max((terms**2).sum(), 1)))


def _assign_buckets(tokens: np.ndarray, bucket_count: int) -> tuple[np.ndarray, np.ndarray]:
    return (tokens >> 1) % bucket_count, (tokens & 1) * 2 - 1
