import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.impute import KNNImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, RobustScaler
from sklearn.svm import SVC, LinearSVC

import sepsis_warehouse as sw
from sepsis_warehouse.runs.background import aggregate_background, select_background_rows
from sepsis_warehouse.runs.training_rows import find_training_rows, remove_training_rows


def fit_stack(stack):
    features = np.random.default_rng(0).normal(size=(300, 5))
    return stack.fit(features, features[:, 0] + features[:, 1] ** 2 > 2), features


def test_aggregate_background_omits_a_feature_of_few_patients():
    # Patient 0 has 71 of the 100 rows, and only they have a lactate.
    patient_ids = np.maximum(np.arange(100) - 70, 0)
    predictions = pd.DataFrame(
        {"stay_id": patient_ids, "patient_id": patient_ids, "hour": 0, "stack": range(100)}
    )
    own = select_background_rows(predictions)["patient_id"]
    means = aggregate_background(pd.DataFrame({"age": own, "lactate": own.where(own == 0)}), predictions)
    assert means["age"].tolist() == [4.5, 14.5, 24.5] and means["lactate"].isna().all()


@pytest.mark.parametrize(
    ("model", "attribute"),
    [
        (KNeighborsClassifier(), "KNeighborsClassifier._fit_X"),
        (SVC(), "SVC.support_vectors_"),
        (make_pipeline(KNNImputer(), GaussianNB()), "KNNImputer._fit_X"),
        (make_pipeline(Nystroem(n_components=20), GaussianNB()), "Nystroem.components_"),
        (make_pipeline(QuantileTransformer(n_quantiles=100), GaussianNB()), "QuantileTransformer.quantiles_"),
    ],
)
def test_find_training_rows_detects_stored_rows(model, attribute):
    stack, _ = fit_stack(sw.Stack([("own", model)], folds=2))
    assert attribute in find_training_rows(remove_training_rows(stack))


@pytest.mark.parametrize(
    "model",
    [
        ExtraTreesClassifier(5),
        HistGradientBoostingClassifier(max_iter=5),
        make_pipeline(RobustScaler(), LinearSVC()),
    ],
)
def test_find_training_rows_ignores_parameters(model):
    assert find_training_rows(fit_stack(sw.Stack([("own", model)], folds=2))[0]) == []


def test_remove_training_rows_keeps_predictions():
    recipe = sw.recipe_of(sw.Stack([("own", LogisticRegression())], resampler=SMOTE(), folds=2))
    stack, features = fit_stack(recipe.stack)
    cleaned = remove_training_rows(stack)
    assert find_training_rows(stack) and not find_training_rows(cleaned)
    np.testing.assert_array_equal(cleaned.predict_proba(features), stack.predict_proba(features))
