"""Fits a recipe to some patients and scores the others, by hold-out or by cross-validation."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from sepsis_warehouse.common.checkpoints import CheckpointCache
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.progress import step
from sepsis_warehouse.modelling.data.dataset import WarehouseDataset
from sepsis_warehouse.modelling.data.feature_batches import concatenate_batches
from sepsis_warehouse.modelling.data.splits import assign_patient_folds
from sepsis_warehouse.modelling.data.training_set import TrainingSet
from sepsis_warehouse.modelling.estimators.meta_learner import MetaLearner
from sepsis_warehouse.modelling.evaluation.held_out import HeldOut
from sepsis_warehouse.modelling.evaluation.truncation_bias import NO_HOUR_EFFECT, ChallengeScore, HourEffect
from sepsis_warehouse.modelling.recipes import Recipe
from sepsis_warehouse.modelling.stack import Stack, fit_out_of_fold
from sepsis_warehouse.modelling.threads import parallel_map
from sepsis_warehouse.modelling.training.calibration import Calibration, Calibrator, cross_fit
from sepsis_warehouse.modelling.training.spare_controls import SpareControls
from sepsis_warehouse.modelling.training.tuning import TuningResult, tune_hyperparameters

# These are unbounded, so on a long stay a model of truncated records would have to extrapolate.
ELAPSED_TIME_FEATURES = ["icu_hours", "hospital_hours"]


@dataclass(frozen=True)
class TrainingResult:
    """`challenge` is None except for the early task on hourly files."""

    stack: Stack
    challenge: ChallengeScore | None
    search: TuningResult
    held_out: HeldOut


@dataclass(frozen=True)
class Trainer:
    """`features` are the columns of the recipe's feature model to train on, by default all."""

    dataset: WarehouseDataset
    recipe: Recipe
    trials: int
    seed: int
    checkpoints: CheckpointCache | None = None
    features: list[str] | None = None
    spare_controls: SpareControls | None = None
    alert_rate: float | None = None

    @property
    def calibrator(self) -> Calibrator:
        # A stack's resampler drops the weights that correct truncation bias.
        can_correct = self.recipe.ignores_record_length and self.recipe.stack.resampler is None
        return Calibrator(self.dataset.has_events, can_correct, self.alert_rate)

    def drop_biased_features(self, rows: pd.DataFrame) -> Self:
        """Return a copy without the features that would learn the truncation, or the one site, of `rows`."""
        dictionary = self.dataset.read_table(self.recipe.dictionary_model).set_index("feature")
        dictionary = dictionary.loc[self.features or self.dataset.list_features(self.recipe.feature_model)]
        if self.calibrator.is_correcting(rows):
            dictionary = dictionary.drop(ELAPSED_TIME_FEATURES, errors="ignore")
        if dictionary.empty:
            raise SepsisError(
                f"features selects only elapsed time ({', '.join(self.features or ())}), which hourly files "
                "cannot be trained on because of truncation bias. Select other features."
            )
        # One hospital's rows cannot show what is site-specific. Keep such features only if there is no other.
        is_site_specific = dictionary.get("is_local_habit")
        is_one_site = self.dataset.get_stay_column(rows, "hospital").nunique() == 1
        if is_one_site and is_site_specific is not None and not is_site_specific.all():
            dictionary = dictionary[~is_site_specific]
        features = list(dictionary.index)
        return replace(self, features=features, recipe=self.recipe.with_features(features))

    def read_training_set(self, rows: pd.DataFrame) -> TrainingSet:
        """Read the recipe's sample of `rows`, with no correction for truncation bias."""
        return self._read_sample(rows, NO_HOUR_EFFECT)[1]

    def _read_sample(self, rows: pd.DataFrame, effect: HourEffect) -> tuple[pd.DataFrame, TrainingSet]:
        sample = self.recipe.sample(rows.assign(priority=effect.get_weights(rows)), self.seed)
        sample = self.spare_controls.append_to(sample) if self.spare_controls else sample
        features = self.dataset.read_features(self.recipe.feature_model, sample, self.features)
        return sample, TrainingSet.from_rows(sample, features)

    def _read_weighted_sample(self, rows: pd.DataFrame) -> tuple[HourEffect, pd.DataFrame, TrainingSet]:
        effect = self.calibrator.fit_hour_effect(rows)
        sample, training_set = self._read_sample(rows, effect)
        return effect, sample, training_set.multiply_weights(effect.get_weights(sample))

    def _tune(self, training_set: TrainingSet, name: str, *, keep_out_of_fold: bool = False) -> TuningResult:
        checkpoints = self.checkpoints.create_child(name) if self.checkpoints else None
        tune_recipe = partial(tune_hyperparameters, self.recipe, trials=self.trials, seed=self.seed)
        return tune_recipe(training_set, checkpoints=checkpoints, keep_out_of_fold=keep_out_of_fold)

    def _predict_base_models(self, stack: Stack, rows: pd.DataFrame) -> pd.DataFrame:
        batches = self.dataset.read_feature_batches(self.recipe.feature_model, rows, self.features)
        scores = ((indices, stack.predict_base_models(features)) for indices, features in batches)
        return concatenate_batches(scores, rows)

    def _score(self, stack: Stack, challenge: ChallengeScore | None, rows: pd.DataFrame) -> HeldOut:
        base_scores = self._predict_base_models(stack, rows)
        return HeldOut.from_base_models(rows, base_scores, stack.meta_learner_, challenge)

    def fit_with_holdout(self, rows: pd.DataFrame, is_test: np.ndarray) -> TrainingResult:
        """Tune, fit and calibrate without the test rows, then score them."""
        with step("Reading the training rows"):
            effect, sample, training_set = self._read_weighted_sample(rows[~is_test])
        search = self._tune(training_set, "training", keep_out_of_fold=True)
        stack = self.recipe.stack.with_hyperparameters(search.best_hyperparameters).set_params(verbose=True)
        scores = fit_out_of_fold(stack, training_set, search.out_of_fold)
        stack.meta_learner_, challenge = self.calibrator.fit_thresholds(
            stack.meta_learner_, effect, sample, scores
        )
        with step("Scoring the test patients"):
            held_out = self._score(stack, challenge, rows[is_test])
        return TrainingResult(stack.set_params(verbose=False), challenge, search, held_out)

    def score_holdout_untuned(self, rows: pd.DataFrame, is_test: np.ndarray) -> HeldOut:
        """A quicker `fit_with_holdout`, untuned because the run's tuning saw these test rows."""
        trainer = self.drop_biased_features(rows[~is_test])
        effect, sample, training_set = trainer._read_weighted_sample(rows[~is_test])
        stack = trainer.recipe.stack.with_hyperparameters({}).set_params(folds=2)
        scores = fit_out_of_fold(stack, training_set)
        stack.meta_learner_, challenge = self.calibrator.fit_thresholds(
            stack.meta_learner_, effect, sample, scores
        )
        return trainer._score(stack, challenge, rows[is_test])

    def cross_validate(self, rows: pd.DataFrame, fold: np.ndarray) -> TrainingResult:
        """Score each fold with a stack tuned, fitted and calibrated on the others, then fit one to all."""
        folds, calibrator = np.unique(fold), self.calibrator
        with step("Reading the training rows"):
            # The weights invert the sampling probabilities, so one sample serves every fold.
            sample, training_set = self._read_sample(rows.assign(fold=fold), calibrator.fit_hour_effect(rows))
        # A spare control joins its patient's fold, or else a random one.
        random_fold = assign_patient_folds(sample["patient_id"], sample["label"], len(folds), self.seed)
        patient_fold = sample.groupby("patient_id")["fold"].transform("first")
        sample_fold = np.where(patient_fold.isna(), random_fold, patient_fold)

        def select_folds(numbers: np.ndarray) -> TrainingSet:
            effect = calibrator.fit_hour_effect(rows[np.isin(fold, numbers)])
            mask = np.isin(sample_fold, numbers)
            return training_set[mask].multiply_weights(effect.get_weights(sample[mask]))

        # Tuning subsamples anyway, so two searches serve all folds: each half tunes for the other.
        low, high = np.split(folds, [len(folds) // 2])
        low_search = self._tune(select_folds(low), "low-folds")
        high_search = self._tune(select_folds(high), "high-folds")

        def fit_without_fold(number: int | None) -> Stack:
            search = low_search if number in high else high_search
            stack = self.recipe.stack.with_hyperparameters(search.best_hyperparameters)
            return stack.fit_base_models(select_folds(folds[folds != number]))

        def calibrate(fold_rows: pd.DataFrame, base_scores: pd.DataFrame) -> Calibration:
            meta_learner = MetaLearner(use_logits=self.recipe.stack.use_logits)
            return calibrator.fit(meta_learner.fit, fold_rows, base_scores)

        scores = []
        with step("Fitting the folds", len(folds)) as advance:
            stacks = parallel_map(fit_without_fold, list(folds), training_set.features.nbytes)
            for number, stack in zip(folds, stacks, strict=True):
                scores.append(self._predict_base_models(stack, rows[fold == number]))
                advance(1)
        out_of_fold = pd.concat(scores).loc[rows.index]
        with step("Fitting the stack to every patient"):
            stack = fit_without_fold(None)
            stack.meta_learner_, challenge = calibrate(rows, out_of_fold)
        return TrainingResult(stack, challenge, high_search, cross_fit(calibrate, rows, out_of_fold, fold))
