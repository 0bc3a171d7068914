import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sepsis_warehouse.explain.variables import group_by_variable
from sepsis_warehouse.modelling.estimators.mlp import DropoutMLPClassifier
from tests.support.planted import DICTIONARY, fit_stack, generate_labelled_features


@pytest.fixture(
    scope="package",
    params=["trees", "imputer and MLP", "preprocessor and linear model"],
)
def stack(request):
    features, labels = generate_labelled_features(4000, seed=1)
    if request.param == "trees":
        return fit_stack(features, labels)
    if request.param == "imputer and MLP":
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        return fit_stack(
            features,
            labels,
            ("network", DropoutMLPClassifier(hidden_units=8, steps=20)),
            preprocessor=imputer,
        )
    preprocessor = make_pipeline(SimpleImputer(), StandardScaler(), SelectKBest(k=13))
    return fit_stack(features, labels, ("linear", LogisticRegression()), preprocessor=preprocessor)


@pytest.fixture(scope="package")
def held_out():
    return generate_labelled_features(1500, seed=2)


@pytest.fixture(scope="package")
def variables():
    return group_by_variable(DICTIONARY, DICTIONARY["feature"])
