"""A small multilayer perceptron, whose errors differ from those of trees."""

from typing import Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neural_network import MLPClassifier
from xgboost import XGBClassifier

_ROWS_PER_ROUND = 12_800
_ENCODING_SAMPLE_ROWS = 30_000
_POSITIVE_FRACTION = 0.2
_SMOOTH_INPUT_SCALE = 0.4


class DropoutMLPClassifier(ClassifierMixin, BaseEstimator):
    """An MLP on arcsinh-scaled features and on indicators of the `steps` best splits of a short boosting.

    Without the indicators it cannot learn sharp thresholds, such as fever, from so few cases. It samples
    `draws` rows per positive row, applies input `dropout`, and averages its weights over the second half of
    training. It accepts no NaN. A feature whose `feature_weights` entry is above 1 is exempt from dropout,
    and its weight decay is divided by that entry.
    """

    def __init__(
        self,
        *,
        hidden_units: int = 128,
        steps: int = 150,
        dropout: float = 0.5,
        draws: int = 20,
        weight_decay: float = 0.6,
        feature_weights: np.ndarray | None = None,
        random_state: int = 0,
    ) -> None:
        self.hidden_units = hidden_units
        self.steps = steps
        self.dropout = dropout
        self.draws = draws
        self.weight_decay = weight_decay
        self.feature_weights = feature_weights
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        rng = np.random.default_rng(self.random_state)
        weight = np.ones(len(y)) if sample_weight is None else sample_weight
        odds = weight[y == 1].sum() / weight[y == 0].sum()
        oversampling = _POSITIVE_FRACTION / (1 - _POSITIVE_FRACTION) / odds
        sampling_probability = np.where(y == 1, oversampling, 1) * weight
        sampling_probability /= sampling_probability.sum()

        sample = rng.choice(len(y), min(_ENCODING_SAMPLE_ROWS, len(y)), p=sampling_probability)
        self._fit_encoding(X[sample], y[sample])
        feature_weights = np.ones(X.shape[1]) if self.feature_weights is None else self.feature_weights
        input_weights = np.concatenate([feature_weights, feature_weights[self.step_columns_]])
        scale = np.sqrt(input_weights, dtype=np.float32)
        keep_rate = np.where(scale > 1, 1, 1 - self.dropout).astype(np.float32)

        perceptron = MLPClassifier((self.hidden_units,), alpha=self.weight_decay, batch_size=256)
        perceptron.set_params(shuffle=False, learning_rate_init=0.002, random_state=self.random_state)
        history = []
        for _ in range(max(4, self.draws * int(y.sum()) // _ROWS_PER_ROUND)):
            rows = rng.choice(len(y), _ROWS_PER_ROUND, p=sampling_probability)
            inputs = self._encode(X[rows])
            inputs *= rng.random(inputs.shape, dtype=np.float32) < keep_rate
            inputs *= scale / keep_rate
            perceptron.partial_fit(inputs, y[rows], classes=[0, 1])
            history.append([part.astype(float) for part in perceptron.coefs_ + perceptron.intercepts_])
        second_half = zip(*history[len(history) // 2 :], strict=True)
        self.hidden_, self.output_, self.hidden_bias_, bias = (np.mean(part, axis=0) for part in second_half)
        self.hidden_ *= scale[:, np.newaxis]
        self.output_bias_ = bias - np.log(oversampling)
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        margins = [
            np.maximum(self._encode(block) @ self.hidden_ + self.hidden_bias_, 0) @ self.output_
            for block in np.array_split(X, len(X) // 2_000 + 1)
        ]
        probability = expit(np.concatenate(margins) + self.output_bias_)
        return np.hstack([1 - probability, probability])

    def _fit_encoding(self, features: np.ndarray, labels: np.ndarray) -> None:
        limits = np.quantile(features, [0.005, 0.5, 0.995], axis=0).astype(np.float32)
        self.lower_, self.centre_, self.upper_ = limits
        spread = np.abs(features.clip(self.lower_, self.upper_) - self.centre_).mean(axis=0)
        self.spread_ = np.where(spread > 0, spread, 1)

        boosting = XGBClassifier(
            n_estimators=50, max_depth=4, learning_rate=0.2, colsample_bytree=0.3, reg_lambda=50, max_bin=64
        )
        booster = boosting.set_params(random_state=self.random_state).fit(features, labels).get_booster()
        splits = booster.trees_to_dataframe().query("Feature != 'Leaf'")
        gain = splits.groupby(["Feature", "Split"])["Gain"].sum().nlargest(self.steps)
        self.step_columns_ = np.array([int(name.removeprefix("f")) for name, _ in gain.index], dtype=int)
        self.step_thresholds_ = np.array([threshold for _, threshold in gain.index], dtype=np.float32)
        # Splits with more gain get larger inputs, which weight decay then penalises less.
        self.step_heights_ = ((gain / gain.median()) ** 0.3).to_numpy(dtype=np.float32)
        is_below = features[:, self.step_columns_] < self.step_thresholds_
        self.step_means_ = is_below.mean(axis=0, dtype=np.float32)

    def _encode(self, features: np.ndarray) -> np.ndarray:
        scaled = (features.clip(self.lower_, self.upper_) - self.centre_) / self.spread_
        # This is arcsinh, which NumPy computes five times slower.
        smooth = _SMOOTH_INPUT_SCALE * np.copysign(np.log(np.abs(scaled) + np.sqrt(scaled**2 + 1)), scaled)
        is_below = features[:, self.step_columns_] < self.step_thresholds_
        return np.hstack([smooth, (is_below - self.step_means_) * self.step_heights_])
