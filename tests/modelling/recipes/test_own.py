"""A user's classifier, features and threshold."""

import re

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from sepsis_warehouse import Stack, load_run, recipe_of
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.explain.shap import compute_split_importance, compute_variable_shap
from sepsis_warehouse.explain.variables import group_by_variable
from tests.support.own_models import train_linear
from tests.support.planted import DICTIONARY, generate_labelled_features

pytestmark = pytest.mark.slow

RECIPE_FILE = """
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

class Pulse(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        assert not X.isna().any(axis=None)
        self.classes_, self.centre_ = np.array([0, 1]), float(X["heart_rate_last"].mean())
        return self

    def decision_function(self, X):
        return (X["heart_rate_last"].to_numpy() - self.centre_) / 20

not_a_model = 3
"""


@pytest.fixture
def recipe_file(tmp_path):
    (tmp_path / "mine.py").write_text(RECIPE_FILE)
    return tmp_path / "mine.py"


@pytest.mark.filterwarnings("ignore")
def test_stack_passes_scikit_learn_checks():
    # scikit-learn excuses its own TunedThresholdClassifierCV from the same two.
    excused = {
        "check_sample_weight_equivalence_on_dense_data": "Repeated rows fall into other folds.",
        "check_classifiers_train": "`predict` cuts at the fitted threshold and not at 0.5.",
    }
    check_estimator(Stack([("linear", LogisticRegression())], folds=2), expected_failed_checks=excused)


def test_set_params_updates_and_replaces_base_models():
    stack = Stack([("linear", LogisticRegression())]).set_params(linear__C=3, folds=2)
    assert (clone(stack).get_params()["linear__C"], stack.folds) == (3, 2)
    assert stack.set_params(linear=RidgeClassifier(), linear__alpha=2).members[0][1].alpha == 2
    assert Stack().set_params(forest__max_depth=2).get_base_models()["forest"].max_depth == 2


def test_base_model_selects_columns_by_name_and_has_shap_values():
    features, labels = generate_labelled_features(600, seed=0)
    picked = make_column_transformer((StandardScaler(), ["temperature_last", "lactate_last"]))
    stack = clone(recipe_of(make_pipeline(picked, LogisticRegression())).stack).fit(features, labels)
    variables = group_by_variable(DICTIONARY, list(features))

    name, shap = compute_variable_shap(stack, features, variables)

    assert np.ptp(stack.named_estimators_[name].decision_function(features) - shap.sum(axis=1)) < 1e-4
    assert shap.abs().mean().idxmax() == "lactate" and not shap["noise"].any()
    assert compute_split_importance(stack, variables).empty


def test_train_applies_feature_patterns_and_search(synthetic_warehouse, tmp_path):
    recipe = recipe_of(
        RidgeClassifier(), {"alpha": (1.0, 100.0, "log-uniform"), "fit_intercept": [True, False]}
    )
    run = train_linear(
        tmp_path / "run", synthetic_warehouse, recipe=recipe, features="heart_*", without="*_24h", trials=2
    )
    assert all(name.startswith("heart_") and not name.endswith("_24h") for name in run.feature_names)
    chosen = run.manifest["settings"]["ridge_classifier"]
    assert (
        len(run.trials) == 2
        and load_run(run.path).stack.named_estimators_["ridge_classifier"].alpha == chosen["alpha"]
    )
    assert run.metrics["same_hour_auroc"] > 0.6


def test_load_run_requires_the_trust_that_its_error_names(
    synthetic_warehouse, recipe_file, tmp_path, monkeypatch
):
    run = train_linear(tmp_path / "run", synthetic_warehouse, recipe=f"{recipe_file}:Pulse")
    assert run.options["recipe"] == "mine.py:Pulse" and run.metrics["auroc"] > 0.6
    with pytest.raises(SepsisError, match="Untrusted") as error:
        load_run(run.path)
    monkeypatch.chdir(tmp_path)
    loaded = load_run(run.path, trust=re.search(r"--trust (\S+)", str(error.value))[1])
    np.testing.assert_array_equal(*(one.stack.predict_proba(run.background) for one in (run, loaded)))


@pytest.mark.parametrize("test_share", [0.5, 0])
def test_alert_share_holds_in_held_out_patients(synthetic_warehouse, tmp_path, test_share):
    run = train_linear(tmp_path / "run", synthetic_warehouse, alert_share=0.03, test_share=test_share)
    assert run.metrics["alerts"]["share_of_hours_alerted"] == pytest.approx(0.03, abs=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recipe": "bets"}, "Unknown recipe"),
        ({"recipe": "absent.py:model"}, "There is no file"),
        ({"recipe": "mine.py:absent"}, "defines no 'absent'"),
        ({"recipe": "mine.py:not_a_model"}, "needs a scikit-learn classifier"),
        (
            {"recipe": make_pipeline(FunctionTransformer(lambda x: x), RidgeClassifier())},
            "a lambda is not allowed",
        ),
        ({"recipe": Stack([("label", RidgeClassifier())])}, "cannot be called 'label'"),
        ({"features": "lactat"}, "matches no feature. The nearest are lactate"),
        ({"without": "*"}, "leave no feature"),
        ({"features": "icu_hours"}, "selects only elapsed time"),
        ({"alert_share": 5}, "between 0 and 1"),
        ({"alert_share": 0.1, "task": "concurrent"}, "requires task=.early."),
    ],
)
def test_train_rejects_invalid_recipes_and_features(
    synthetic_warehouse, recipe_file, monkeypatch, options, message
):
    monkeypatch.chdir(recipe_file.parent)
    with pytest.raises(SepsisError, match=message):
        train_linear("run", synthetic_warehouse, **options)
    assert not list(recipe_file.parent.glob("*run*"))
