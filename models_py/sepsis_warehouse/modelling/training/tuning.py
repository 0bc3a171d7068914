"""Bayesian optimisation of each base model: a Gaussian process, expected improvement, AUROC."""

import json
import warnings
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from skopt import Optimizer
from skopt.space import Dimension

from sepsis_warehouse.common.checkpoints import CheckpointCache
from sepsis_warehouse.common.progress import track
from sepsis_warehouse.modelling.data.training_set import TrainingSet
from sepsis_warehouse.modelling.recipes import Recipe
from sepsis_warehouse.modelling.training.trials import Hyperparameters, TrialFolds

RANDOM_STARTS = 5
_COLUMNS = {"model": "str", "trial": int, "is_random_start": bool, "auroc": float, "settings": "str"}


@dataclass(frozen=True)
class TuningResult:
    """`trials` has `model`, `trial`, `is_random_start`, `auroc` and `settings` (JSON)."""

    trials: pd.DataFrame
    # Each base model's probabilities in its best trial, if the search had the stack's own rows and folds.
    out_of_fold: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def best_hyperparameters(self) -> Hyperparameters:
        best = self.trials.loc[self.trials.groupby("model")["auroc"].idxmax()]
        return dict(zip(best["model"], map(json.loads, best["settings"]), strict=True))


def tune_hyperparameters(
    recipe: Recipe,
    training_set: TrainingSet,
    *,
    trials: int,
    seed: int,
    checkpoints: CheckpointCache | None = None,
    keep_out_of_fold: bool = False,
) -> TuningResult:
    """Search each base model's space by cross-validation on `training_set`.

    Each finished trial is saved as a checkpoint, from which the same search resumes. `keep_out_of_fold` fills
    `Search.out_of_fold`.
    """
    if not (recipe.search_spaces and trials):
        return _create_result([])
    folds = TrialFolds(recipe, training_set, seed)
    optimizers = {name: _ModelOptimizer(space, seed) for name, space in recipe.search_spaces.items()}
    fitted: dict[str, np.ndarray] = {}

    def run_trial(hyperparameters: Hyperparameters) -> pd.DataFrame:
        fitted.update(folds.predict_out_of_fold(hyperparameters))
        return pd.DataFrame({name: [folds.compute_auroc(scores)] for name, scores in fitted.items()})

    # The optimiser warns of repeated points, and poor hyperparameters of fits that do not converge.
    with warnings.catch_warnings(record=True, action="ignore"):
        for trial in track(range(1, trials + 1), f"Tuning {' and '.join(optimizers)}"):
            fitted.clear()
            hyperparameters = {name: optimizer.ask() for name, optimizer in optimizers.items()}
            compute = partial(run_trial, hyperparameters)
            aurocs = (
                checkpoints.create_child(hyperparameters).get_or_compute(f"trial {trial}", compute)
                if checkpoints
                else compute()
            )
            for name, optimizer in optimizers.items():
                optimizer.tell(aurocs[name].item(), fitted.get(name))
    search = _create_result([(name, *row) for name in optimizers for row in optimizers[name].history])
    if not (keep_out_of_fold and folds.has_stack_folds(training_set)):
        return search
    cached = {name: optimizer.best for name, optimizer in optimizers.items() if optimizer.best is not None}
    # Checkpoints keep only AUROCs, so a best trial from before an interruption is fitted again.
    missing = {name: best for name, best in search.best_hyperparameters.items() if name not in cached}
    return TuningResult(search.trials, cached | folds.predict_out_of_fold(missing))


def _create_result(history: list[tuple[Any, ...]]) -> TuningResult:
    return TuningResult(pd.DataFrame(history, columns=list(_COLUMNS)).astype(_COLUMNS))


class _ModelOptimizer:
    """`best` has the probabilities of the best trial so far, unless that came from a checkpoint."""

    def __init__(self, space: list[Dimension], seed: int) -> None:
        self.names = [dimension.name for dimension in space]
        self.optimizer = Optimizer(
            space,
            base_estimator="GP",
            acq_func="EI",
            acq_optimizer="sampling",
            acq_optimizer_kwargs={"n_points": 2000},
            n_initial_points=RANDOM_STARTS,
            model_queue_size=1,
            random_state=seed,
        )
        self.history: list[tuple[Any, ...]] = []
        self.best: np.ndarray | None = None

    def ask(self) -> dict[str, Any]:
        self.point = self.optimizer.ask()
        values = (value.item() if isinstance(value, np.generic) else value for value in self.point)
        self.hyperparameters = dict(zip(self.names, values, strict=True))
        return self.hyperparameters

    def tell(self, auroc: float, probabilities: np.ndarray | None) -> None:
        if auroc > -min(self.optimizer.yi, default=np.inf):
            self.best = probabilities
        self.optimizer.tell(self.point, -auroc)
        trial = len(self.history) + 1
        self.history.append((trial, trial <= RANDOM_STARTS, auroc, json.dumps(self.hyperparameters)))
