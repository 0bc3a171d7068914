"""Feature selection by a random forest's importances."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import SimpleImputer
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

_TREE_COUNT = 100
_ROWS_PER_TREE = 3000


class ForestSelector(SelectorMixin, BaseEstimator):
    """Keeps up to `keep` features, those that most reduce impurity in a forest. Missing values pass through.

    Unlike `SelectFromModel` it discards the forest, which a saved run would otherwise have to carry.
    """

    def __init__(self, keep: int = 150, *, random_state: int = 0) -> None:
        self.keep = keep
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, labels = validate_data(self, X, y, dtype=np.float32, ensure_all_finite="allow-nan")
        forest = RandomForestClassifier(
            _TREE_COUNT,
            # Large leaves keep the ranking from rewarding columns that merely have many distinct values.
            min_samples_leaf=0.01,
            max_samples=min(len(labels), _ROWS_PER_TREE),
            random_state=self.random_state,
        )
        imputed = SimpleImputer(keep_empty_features=True).fit_transform(features)
        self.importances_ = forest.fit(imputed, labels).feature_importances_
        return self

    def _get_support_mask(self) -> np.ndarray:
        selected_count = np.clip(np.count_nonzero(self.importances_), 1, self.keep)
        support = np.zeros(len(self.importances_), dtype=bool)
        support[np.argsort(-self.importances_, kind="stable")[:selected_count]] = True
        return support

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags
