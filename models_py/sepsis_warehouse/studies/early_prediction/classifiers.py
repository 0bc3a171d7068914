"""The paper's classifiers (its Table 5) and stacks (its Table 4)."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from sepsis_warehouse.studies.early_prediction.selection import BIN_COUNT, assign_bins, compute_quartiles


class SigmoidSVM(ClassifierMixin, BaseEstimator):
    """An SVM whose margins become probabilities through a sigmoid fitted to the training rows."""

    def __init__(self, *, C: float, kernel: str, tol: float) -> None:
        self.C, self.kernel, self.tol = C, kernel, tol

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.svm_ = SVC(**self.get_params()).fit(X, y)
        margins = self.svm_.decision_function(X)[:, None]
        # Where classes overlap, all margins lie close to -1, and a penalised sigmoid would stay flat.
        self.scaler_ = StandardScaler().fit(margins)
        self.sigmoid_ = LogisticRegression().fit(self.scaler_.transform(margins), y)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.sigmoid_.predict_proba(self.scaler_.transform(self.svm_.decision_function(X)[:, None]))


class QuartileNaiveBayes(ClassifierMixin, BaseEstimator):
    """Naive Bayes on quartile-binned features, as in Orange."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.thresholds_ = compute_quartiles(X)
        self.bayes_ = CategoricalNB(min_categories=BIN_COUNT).fit(assign_bins(X, self.thresholds_), y)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.bayes_.predict_proba(assign_bins(X, self.thresholds_))


CLASSIFIERS: dict[str, tuple[type, dict[str, Any]]] = {
    # The paper gives no hyperparameters for XGBoost. 100 trees is the library's default.
    "XGBoost": (XGBClassifier, {"n_estimators": 100}),
    "Random forest": (RandomForestClassifier, {"n_estimators": 300, "max_features": 10}),
    "AdaBoost": (
        AdaBoostClassifier,
        {"estimator": DecisionTreeClassifier(), "n_estimators": 100, "learning_rate": 1.0, "random_state": 5},
    ),
    "Neural network": (
        MLPClassifier,
        {"hidden_layer_sizes": (40, 20, 10, 5), "activation": "tanh", "solver": "adam", "max_iter": 1000},
    ),
    "SVM": (SigmoidSVM, {"C": 1.6, "kernel": "linear", "tol": 0.001}),
    "KNN": (KNeighborsClassifier, {"n_neighbors": 7, "metric": "euclidean", "weights": "uniform"}),
    "Naive Bayes": (QuartileNaiveBayes, {}),
    "Tree": (DecisionTreeClassifier, {"min_samples_leaf": 4, "max_depth": 100}),
}

STACKS = {
    "E1": ["Random forest", "SVM"],
    "E2": ["Neural network", "AdaBoost"],
    "E3": ["Random forest", "Neural network"],
    "E4": ["SVM", "Neural network"],
    "E5": ["SVM", "AdaBoost", "Neural network", "KNN", "Random forest", "Tree"],
    "E6": ["Neural network", "KNN", "Random forest", "SVM", "Tree"],
}
BASE_MODELS = [name for name in CLASSIFIERS if any(name in base_models for base_models in STACKS.values())]
MODELS = [*STACKS, *CLASSIFIERS]


def create_classifier(name: str, model_size: float, seed: int) -> Any:
    estimator_class, parameters = CLASSIFIERS[name]
    scaled = {
        key: max(round(parameters[key] * model_size), 1)
        for key in parameters.keys() & {"n_estimators", "max_iter"}
    }
    classifier = estimator_class(**parameters | scaled)
    if classifier.get_params().get("random_state", seed) is None:
        classifier.set_params(random_state=seed)
    return classifier
