from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import partial_dependence

from sepsis_warehouse.explain.partial_dependence import (
    compute_dependence_curves,
    compute_profiles,
    shift_variable,
    summarize_profiles,
    tabulate_dependence,
)
from sepsis_warehouse.explain.permutation_importance import compute_permutation_importance
from sepsis_warehouse.explain.perturbation import PerturbationScorer
from sepsis_warehouse.explain.thresholds import find_thresholds
from tests.support.planted import COLD, HOT, LACTATE_THRESHOLD


def test_dependence_curve_equals_scikit_learn(stack, held_out, variables):
    features = held_out[0][:300]
    single = replace(variables[1], levels=np.array([variables[1].current]))

    (curve,) = compute_dependence_curves(PerturbationScorer(stack, features), [single])

    models = {"stack": (stack, features)}
    if stack.preprocessor_ is None:
        models |= {
            name: (estimator, features.to_numpy()) for name, estimator in stack.named_estimators_.items()
        }
    for name, (model, rows) in models.items():
        column = int(single.current)
        expected = partial_dependence(
            model, rows, [column], custom_values={column: curve.grid}, method="brute"
        )
        np.testing.assert_allclose(curve.probabilities[name].mean(axis=1), expected["average"][0], atol=1e-6)


def test_shift_variable_keeps_offsets_between_levels(held_out, variables):
    features, lactate = held_out[0].to_numpy(), variables[0]
    grid = np.array([0.5, 2.0, 4.0], dtype=np.float32)

    last, mean, highest = shift_variable(features, lactate, np.arange(200), grid).transpose(2, 0, 1)

    assert (last == grid[:, None]).all()
    assert (highest >= np.maximum(last, mean)).all()
    assert mean.min() >= features[:, lactate.levels].min()
    np.testing.assert_allclose(mean[1] - last[1], features[:200, 1] - features[:200, 0], atol=1e-6)


def test_dependence_curve_excludes_missing_rows(stack, held_out, variables):
    features = held_out[0][:300]

    (curve,) = compute_dependence_curves(PerturbationScorer(stack, features), [variables[3]])

    assert curve.patients.tolist() == np.flatnonzero(features["sparse_noise_last"].notna()).tolist()
    assert (
        compute_dependence_curves(
            PerturbationScorer(stack, features.assign(sparse_noise_last=np.nan)), [variables[3]]
        )
        == []
    )


def test_find_thresholds_recovers_true_thresholds_and_ignores_noise(stack, held_out, variables):
    scorer = PerturbationScorer(stack, held_out[0])
    importance = compute_permutation_importance(
        scorer, held_out[1], {variable.name: variable.columns for variable in variables}
    )
    important = set(importance.query("model == 'stack' and low > 0")["group"])

    table = find_thresholds(compute_dependence_curves(scorer, variables), important, stack.leading_models)

    found = table.dropna(subset="threshold").set_index(["variable", "direction"])
    expected = {
        ("lactate", "above"): LACTATE_THRESHOLD,
        ("temperature", "above"): HOT,
        ("temperature", "below"): COLD,
    }
    assert set(found.index) == set(expected)
    assert found.index[0] == ("lactate", "above")
    assert found["priority"].iloc[0] == "high"
    for key, value in expected.items():
        assert found.loc[key, "threshold"] == pytest.approx(value, abs=0.15)
        assert found.loc[key, "low"] <= found.loc[key, "threshold"] <= found.loc[key, "high"]
        assert found.loc[key, "high"] - found.loc[key, "low"] < 0.5
    assert set(table.query("priority == 'none found'")["variable"]) == {"noise", "sparse_noise"}


def test_profiles_follow_published_equations():
    curves = {
        "alike": ([0.1, 0.2, 0.5], [0.2, 0.25, 0.4]),
        "opposed": ([0.1, 0.2, 0.3], [0.3, 0.25, 0.2]),
        "ignored": ([0.1, 0.1, 0.2], [0.3, 0.3, 0.3]),
    }
    dependence = pd.DataFrame(
        (name, model, probability)
        for name, pair in curves.items()
        for model, curve in zip(["forest", "xgboost"], pair, strict=True)
        for probability in curve
    ).set_axis(["variable", "model", "probability"], axis=1)

    table = compute_profiles(dependence)
    forest = summarize_profiles(table).set_index("model").loc["forest"]

    first = table.iloc[0]
    assert first[["range", "minimum", "maximum", "mean"]].tolist() == pytest.approx([0.4, 0.1, 0.5, 0.8 / 3])
    assert table["agreement"][::2].tolist() == pytest.approx([1, -1, np.nan], nan_ok=True)
    assert forest[["mean_range", "largest_range", "mean_agreement", "rho"]].tolist() == pytest.approx(
        [0.7 / 3, 0.4, 0, 1]
    )


def test_tables_are_empty_without_curves():
    table = compute_profiles(tabulate_dependence([]))

    assert table.empty and summarize_profiles(table).empty and find_thresholds([], set(), []).empty
