"""A stacking classifier with patient-level folds and a fitted alert threshold."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils import Tags, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from xgboost import XGBClassifier

from sepsis_warehouse.common.progress import step
from sepsis_warehouse.modelling.data.training_set import TrainingSet
from sepsis_warehouse.modelling.estimators import base_models
from sepsis_warehouse.modelling.estimators.meta_learner import STACK, MetaLearner
from sepsis_warehouse.modelling.threads import parallel_map

_VALIDATION_OPTIONS = {"dtype": np.float32, "ensure_all_finite": "allow-nan"}


class Stack(ClassifierMixin, BaseEstimator):
    """Base models whose out-of-fold predictions train a logistic meta-learner (Wolpert 1992).

    Parameters
    ----------
    members : list of (str, classifier), optional
        The base models, by default a random forest and XGBoost. `set_params` reaches one as `NAME`, and its
        hyperparameters as `NAME__PARAMETER`.
    preprocessor : transformer, optional
        Shared by the base models, and refitted in each training fold.
    resampler : imbalanced-learn sampler, optional
        Applied after `preprocessor`, to training folds only.
    use_logits : bool
        Whether the meta-learner takes the base models' log-odds instead of their probabilities.
    folds : int
        The number of patient-level folds for the out-of-fold predictions.
    random_state : int
        Seeds the folds and the default base models.
    verbose : bool
        Whether to show progress.

    Attributes
    ----------
    named_estimators_ : dict
        The fitted base models, by name.
    meta_learner_ : MetaLearner
        The fitted logistic regression, and each model's alert threshold.
    threshold_ : float
        The probability at which `predict` returns the positive class.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(random_state=0)
    >>> Stack(folds=2).fit(X, y, groups=np.arange(100) // 2).predict_proba(X).shape
    (100, 2)
    """

    meta_learner_: MetaLearner

    def __init__(
        self,
        members: list[tuple[str, Any]] | None = None,
        *,
        preprocessor: Any = None,
        resampler: Any = None,
        use_logits: bool = True,
        folds: int = 5,
        random_state: int = 0,
        verbose: bool = False,
    ) -> None:
        self.members = members
        self.preprocessor = preprocessor
        self.resampler = resampler
        self.use_logits = use_logits
        self.folds = folds
        self.random_state = random_state
        self.verbose = verbose

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        alert_gain: ArrayLike | None = None,
    ) -> Self:
        """Fit the base models, the meta-learner and the threshold.

        Parameters
        ----------
        X, y, sample_weight : array-like
            Features, binary labels and optional row weights.
        groups : array-like, optional
            Each row's patient. By default each row is a separate patient.
        alert_gain : array-like, optional
            Each row's utility of an alert, whose sum the threshold maximises. By default it maximises
            sensitivity plus specificity.
        """
        features, y = validate_data(self, X, y, **_VALIDATION_OPTIONS)
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) != 2:
            raise ValueError(f"Only binary classification is supported, and y has {len(classes)} class(es).")
        patients = np.arange(len(labels)) if groups is None else np.asarray(groups)
        weight, gain = (None if each is None else np.asarray(each) for each in (sample_weight, alert_gain))
        self.fit_training_set(TrainingSet(features, labels, patients, weight, gain, self.input_names))
        self.classes_ = classes
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return each row's probability of the two classes."""
        probability = self.predict_all_models(X)[STACK].to_numpy()
        return np.column_stack([1 - probability, probability])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the positive class where its probability reaches `threshold_`, which is rarely 0.5."""
        alert = self.predict_proba(X)[:, 1] >= self.threshold_
        return self.classes_[alert.astype(int)]

    def predict_all_models(self, X: ArrayLike) -> pd.DataFrame:
        """Return the positive class's probability in a column for each base model, and in `stack`."""
        check_is_fitted(self, "meta_learner_")
        features = validate_data(self, X, reset=False, **_VALIDATION_OPTIONS)
        return self.meta_learner_.add_stack_probability(self.predict_base_models(features))

    @property
    def threshold_(self) -> float:
        return self.meta_learner_.thresholds_[STACK]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        parameters = super().get_params(deep)
        for name, model in self._list_base_models() if deep else ():
            parameters |= {name: model} | {f"{name}__{key}": new for key, new in model.get_params().items()}
        return parameters

    def set_params(self, **parameters: Any) -> Self:
        self.members = parameters.pop("members", self.members)
        models = self._list_base_models()
        if {name for name, _ in models} & {key.partition("__")[0] for key in parameters}:
            self.members = [(name, parameters.pop(name, model)) for name, model in models]
        return super().set_params(**parameters)

    def _list_base_models(self) -> list[tuple[str, Any]]:
        """scikit-learn validates parameters only in `fit`, so until then `members` may have any type."""
        if self.members is None:
            return list(self.get_base_models().items())
        is_list = isinstance(self.members, list | tuple)
        return [pair for pair in self.members if isinstance(pair, tuple)] if is_list else []

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        first = dict(self._list_base_models()).values() if self.preprocessor is None else [self.preprocessor]
        tags.input_tags.allow_nan = all(get_tags(estimator).input_tags.allow_nan for estimator in first)
        tags.classifier_tags.multi_class = False
        return tags

    # The stages of fitting and scoring, for training and explanations. They do not validate their input.

    def get_base_models(self) -> dict[str, Any]:
        """Return the unfitted base models, by name."""
        if self.members is None:
            return {
                "forest": RandomForestClassifier(min_samples_leaf=5, random_state=self.random_state),
                "xgboost": XGBClassifier(max_depth=4, learning_rate=0.1, random_state=self.random_state),
            }
        names = [STACK, *super().get_params(deep=False), *(name for name, _ in self.members)]
        if duplicates := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"Expected a unique name for each of members; {duplicates[0]!r} is taken.")
        return dict(self.members)

    def with_hyperparameters(self, hyperparameters: Mapping[str, Mapping[str, Any]]) -> Self:
        """Return an unfitted copy with these hyperparameters, by base model."""
        models = self.get_base_models().items()
        tuned = [(name, clone(model).set_params(**hyperparameters.get(name, {}))) for name, model in models]
        return clone(self).set_params(members=tuned)

    def fit_training_set(self, training_set: TrainingSet) -> Self:
        fit_out_of_fold(self, training_set)
        return self

    def fit_base_models(self, training_set: TrainingSet) -> Self:
        """Fit the preprocessor and the base models, and not the meta-learner."""
        self.preprocessor_, inputs = self.fit_preprocessing(training_set)
        models = self.get_base_models().items()
        self.named_estimators_ = {name: base_models.fit_base_model(each, inputs) for name, each in models}
        self.classes_, self.n_features_in_ = np.array([0, 1]), training_set.features.shape[1]
        if training_set.feature_names is not None:
            self.feature_names_in_ = training_set.feature_names.to_numpy(dtype=object)
        return self

    def fit_preprocessing(self, training_set: TrainingSet) -> tuple[Any, TrainingSet]:
        """Return a fitted copy of the preprocessor, and the preprocessed and resampled training set."""
        preprocessor, names = None, training_set.feature_names
        if self.preprocessor is not None:
            preprocessor = clone(self.preprocessor)
            inputs = base_models.format_input(preprocessor, training_set.features, names)
            features = np.asarray(preprocessor.fit_transform(inputs, training_set.labels))
            names = base_models.get_output_names(preprocessor, names)
            training_set = replace(training_set, features=features, feature_names=names)
        if self.resampler is not None:
            features, labels = clone(self.resampler).fit_resample(training_set.features, training_set.labels)
            training_set = TrainingSet(features, labels, np.arange(len(labels)), feature_names=names)
        return preprocessor, training_set

    @property
    def input_names(self) -> pd.Index | None:
        return pd.Index(self.feature_names_in_, dtype=object) if hasattr(self, "feature_names_in_") else None

    @property
    def preprocessed_names(self) -> pd.Index | None:
        return base_models.get_output_names(self.preprocessor_, self.input_names)

    @property
    def leading_models(self) -> list[str]:
        """The names of the first two base models, which explanations compare."""
        return list(self.named_estimators_)[:2]

    def preprocess(self, features: ArrayLike) -> np.ndarray:
        """Apply the fitted preprocessor to features in the column order of training."""
        return base_models.apply_preprocessor(
            self.preprocessor_, np.asarray(features, np.float32), self.input_names
        )

    def predict_base_models(self, features: ArrayLike) -> pd.DataFrame:
        """Return a column of probabilities for each base model."""
        inputs, models = (self.preprocess(features), self.preprocessed_names), self.named_estimators_
        return pd.DataFrame({name: base_models.predict_base_model(models[name], *inputs) for name in models})


def fit_out_of_fold(
    stack: Stack, training_set: TrainingSet, precomputed: Mapping[str, np.ndarray] | None = None
) -> pd.DataFrame:
    """Fit `stack`, and return its base models' out-of-fold probabilities, reusing any `precomputed`."""
    fold = training_set.assign_folds(stack.folds, stack.random_state)
    precomputed, models = precomputed or {}, stack.get_base_models()
    pending = [(name, model) for name, model in models.items() if name not in precomputed]
    out_of_fold = {name: precomputed.get(name, np.empty(len(training_set))) for name in models}

    def fit_fold(number: int | None) -> None:
        if number is None:
            stack.fit_base_models(training_set)
            return
        fitted = clone(stack).set_params(members=pending).fit_base_models(training_set[fold != number])
        for name, scores in fitted.predict_base_models(training_set.features[fold == number]).items():
            out_of_fold[name][fold == number] = scores

    numbers = [None, *np.unique(fold)] if pending else [None]
    with step("Fitting the stack", len(numbers)) if stack.verbose else nullcontext(lambda _: None) as advance:
        for _ in parallel_map(fit_fold, numbers, training_set.features.nbytes):
            advance(1)
    probabilities = pd.DataFrame(out_of_fold)
    stack.meta_learner_ = MetaLearner(use_logits=stack.use_logits).fit(
        probabilities, training_set.labels, training_set.weight, training_set.alert_gain
    )
    return probabilities
