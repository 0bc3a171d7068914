"""Permutation importance (Breiman 2001) of groups of features."""

from collections.abc import Mapping
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import norm

from sepsis_warehouse.common.progress import track
from sepsis_warehouse.explain.perturbation import PerturbationScorer
from sepsis_warehouse.modelling.metrics import compute_auroc_influence
from sepsis_warehouse.modelling.threads import parallel_map

_Z_95 = norm.ppf(0.975)


def compute_permutation_importance(
    scorer: PerturbationScorer,
    labels: ArrayLike,
    groups: Mapping[Any, np.ndarray],
    *,
    patients: ArrayLike | None = None,
    repeats: int = 3,
    seed: int = 0,
) -> pd.DataFrame:
    """Compute each model's decrease in AUROC when the columns of a group are permuted together.

    Returns `group`, `model`, `auroc_drop`, and its 95% CI as `low` and `high`. The CI is DeLong's,
    clustered by `patients` (Obuchowski 1997).
    """
    is_case = np.asarray(labels) == 1
    clusters = np.arange(len(is_case)) if patients is None else pd.factorize(np.asarray(patients))[0]
    rng = np.random.default_rng(seed)
    permutations = np.array([rng.permutation(len(is_case)) for _ in range(repeats)])
    baselines = [
        compute_auroc_influence(scorer.unperturbed[model].to_numpy(), is_case) for model in scorer.models
    ]

    def permute_group(group: Any) -> list[tuple[Any, ...]]:
        permuted = scorer.score(groups[group], scorer.features[:, groups[group]][permutations])
        results = []
        for model, (auroc, influence), scores in zip(scorer.models, baselines, permuted, strict=True):
            aurocs, influences = zip(*map(compute_auroc_influence, scores, repeat(is_case)), strict=True)
            drop = auroc - np.mean(aurocs)
            margin = _Z_95 * np.linalg.norm(np.bincount(clusters, influence - np.mean(influences, axis=0)))
            results.append((group, model, drop, drop - margin, drop + margin))
        return results

    group_results = track(parallel_map(permute_group, list(groups)), "Permutation importance", len(groups))
    columns = ["group", "model", "auroc_drop", "low", "high"]
    return pd.DataFrame([row for rows in group_results for row in rows], columns=columns)
