import signal

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import RandomOverSampler
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sepsis_warehouse.modelling.data.splits import (
    downsample_negatives,
)
from sepsis_warehouse.modelling.estimators.mlp import DropoutMLPClassifier
from sepsis_warehouse.modelling.stack import Stack
from tests.support.own_models import generate_imbalanced_data


def test_stack_works_in_a_pipeline_with_any_two_labels():
    features, labels = generate_imbalanced_data(400)
    named = np.array(["healthy", "septic"])[labels]
    pipeline = make_pipeline(StandardScaler(), Stack(folds=2))
    assert cross_val_score(pipeline, features, named, cv=2, scoring="roc_auc").mean() > 0.75
    assert set(pipeline.fit(features, named).predict(features)) == {"healthy", "septic"}


def test_base_model_that_memorises_patients_gets_no_weight():
    random = np.random.default_rng(0)
    patient = np.repeat(np.arange(300), 5)
    features, labels = random.normal(size=(300, 4))[patient], random.integers(2, size=300)[patient]
    stack = Stack([("memory", KNeighborsClassifier(1))], use_logits=False)
    assert abs(stack.fit(features, labels, groups=patient).meta_learner_.coef_[0]) < 0.7
    assert stack.fit(features, labels).meta_learner_.coef_[0] > 5


@pytest.mark.parametrize("distortion", ["oversampled", "downsampled"])
def test_probabilities_stay_calibrated_after_resampling(distortion):
    features, labels = generate_imbalanced_data(8000)
    stack = Stack([("linear", LogisticRegression())])
    if distortion == "oversampled":
        stack.set_params(resampler=RandomOverSampler(random_state=0)).fit(features, labels)
    else:
        sample = downsample_negatives(
            pd.DataFrame(index=range(len(labels))), labels == 1, negative_count=1500, seed=0
        )
        stack.fit(features[sample.index], labels[sample.index], sample_weight=sample["weight"])
    assert stack.predict_proba(features)[:, 1].mean() == pytest.approx(labels.mean(), rel=0.06)


@pytest.mark.parametrize(
    "base_model",
    [
        make_pipeline(StandardScaler(), make_pipeline(LogisticRegression())),
        KNeighborsClassifier(200),
        make_pipeline(StandardScaler(), KNeighborsClassifier(200)),
    ],
    ids=["pipeline", "takes no weights", "pipeline that takes none"],
)
def test_sample_weight_reaches_every_kind_of_base_model(base_model):
    features, labels = generate_imbalanced_data(3000)
    weight = np.where(labels == 1, 8.0, 1.0)
    stack = Stack([("member", base_model)], folds=2).fit(features, labels, sample_weight=weight)
    risk = stack.predict_all_models(features)["member"]
    assert np.average(risk, weights=weight) == pytest.approx(np.average(labels, weights=weight), abs=0.04)


@pytest.mark.parametrize("name", ["linear", "stack"])
def test_stack_rejects_duplicate_names(name):
    with pytest.raises(ValueError, match=f"'{name}' is taken"):
        Stack([("linear", LogisticRegression()), (name, LogisticRegression())]).fit(
            *generate_imbalanced_data(100)
        )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("base_model", [DropoutMLPClassifier(hidden_units=4, steps=5), MLPClassifier(4)])
def test_keyboard_interrupt_in_an_mlp_stops_the_fit(base_model, monkeypatch):
    monkeypatch.setattr(
        MLPClassifier, "_backprop", lambda *_: signal.default_int_handler(signal.SIGINT, None)
    )
    with pytest.raises(KeyboardInterrupt):
        Stack([("network", base_model)]).fit(*generate_imbalanced_data(300))
