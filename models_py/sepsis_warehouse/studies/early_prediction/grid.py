"""Runs every fit of the study in parallel, then fits the stacks' meta-learners."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs

from sepsis_warehouse.common.checkpoints import CheckpointCache
from sepsis_warehouse.common.progress import step
from sepsis_warehouse.modelling.data.splits import assign_patient_folds
from sepsis_warehouse.modelling.estimators.meta_learner import STACK, MetaLearner
from sepsis_warehouse.studies.early_prediction.classifiers import BASE_MODELS, CLASSIFIERS, MODELS, STACKS
from sepsis_warehouse.studies.early_prediction.fold import predict_held_out
from sepsis_warehouse.studies.early_prediction.protocol import MAIN_SELECTOR, Effort, Window
from sepsis_warehouse.studies.early_prediction.samples import Sample
from sepsis_warehouse.studies.early_prediction.selection import SELECTORS


@dataclass(frozen=True)
class Split:
    """Rows of a sample to train on and to predict, and the feature selectors to use."""

    name: str
    sample: Sample
    training: pd.Index
    held_out: pd.Index
    selectors: list[str]

    def create_folds(self, fold_count: int, seed: int) -> list[Split]:
        """Split the training rows into folds by patient."""
        rows = self.sample.rows.loc[self.training]
        fold = assign_patient_folds(rows["patient_id"], rows["label"], fold_count, seed)
        return [
            Split(
                f"{self.name}, fold {number}",
                self.sample,
                self.training[fold != number],
                self.training[fold == number],
                self.selectors,
            )
            for number in sorted(set(fold))
        ]


@dataclass(frozen=True)
class GridRunner:
    """Computes each model's probabilities for the rows of a sample."""

    checkpoints: CheckpointCache
    effort: Effort
    seed: int

    def cross_validate(self, sample: Sample) -> pd.DataFrame:
        """Return out-of-fold probabilities of the training rows, indexed by selector and row."""
        split = _create_test_split("selection", sample, list(SELECTORS))
        folds = split.create_folds(self.effort.folds, self.seed)
        description = f"Comparing feature filters in {self.effort.folds} folds"
        return pd.concat(self._run_splits(folds, description)).sort_index()

    def predict_test_rows(self, samples: dict[Window, Sample]) -> dict[Window, pd.DataFrame]:
        """Return the probabilities of each window's test rows, with the main selector."""
        splits = [
            _create_test_split(str(window), sample, [MAIN_SELECTOR]) for window, sample in samples.items()
        ]
        description = f"Testing {len(splits)} look-backs and horizons"
        results = (result.xs(MAIN_SELECTOR) for result in self._run_splits(splits, description))
        return dict(zip(samples, results, strict=True))

    def _run_splits(self, splits: list[Split], description: str) -> list[pd.DataFrame]:
        inner_folds = {split.name: split.create_folds(self.effort.stack_folds, self.seed) for split in splits}
        fits = {split.name: self._create_fit_task(split, list(CLASSIFIERS)) for split in splits}
        for folds in inner_folds.values():
            fits |= {fold.name: self._create_fit_task(fold, BASE_MODELS) for fold in folds}
        workers = Parallel(n_jobs=effective_n_jobs(None), backend="loky", batch_size=1, return_as="generator")
        predictions = {}
        with step(description, len(fits)) as advance:
            results = workers(
                delayed(self.checkpoints.get_or_compute)(name, fit) for name, fit in fits.items()
            )
            for name, result in zip(fits, results, strict=True):
                predictions[name] = result
                advance(1)
        return [
            add_stacks(
                predictions[split.name],
                pd.concat(predictions[fold.name] for fold in inner_folds[split.name]),
                split.sample.rows["label"],
            )
            for split in splits
        ]

    def _create_fit_task(self, split: Split, classifiers: list[str]) -> Callable[[], pd.DataFrame]:
        features, labels = split.sample.features, split.sample.rows["label"]
        return lambda: predict_held_out(
            features.loc[split.training],
            labels.loc[split.training],
            features.loc[split.held_out],
            split.selectors,
            classifiers,
            self.effort.model_size,
            self.seed,
        )


def _create_test_split(name: str, sample: Sample, selectors: list[str]) -> Split:
    rows = sample.rows
    return Split(name, sample, rows.index[~rows["is_test"]], rows.index[rows["is_test"]], selectors)


def add_stacks(held_out: pd.DataFrame, out_of_fold: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """Add the six stacks' probabilities to `held_out`. Each meta-learner is fitted to `out_of_fold`."""
    parts = []
    for selector, probabilities in held_out.groupby(level="selector", sort=False):
        training = out_of_fold.xs(selector)
        stacks = {
            name: MetaLearner(use_logits=False)
            .fit(training[base_models], labels.loc[training.index])
            .add_stack_probability(probabilities[base_models])[STACK]
            for name, base_models in STACKS.items()
        }
        parts.append(probabilities.assign(**stacks))
    return pd.concat(parts)[MODELS]
