import numpy as np
import pandas as pd
import pytest

from sepsis_warehouse.explain.breakdown import BreakDown, compute_break_down
from tests.support.planted import fit_stack, generate_labelled_features


@pytest.mark.parametrize("row", range(5))
def test_break_down_sums_to_each_model_probability(stack, held_out, variables, row):
    features = held_out[0]

    result = compute_break_down(stack, features.to_numpy()[row], features.to_numpy()[100:160], variables)

    for model, probability in stack.predict_all_models(features.iloc[[row]]).iloc[0].items():
        assert result.baseline[model] + result.steps[model].sum() == pytest.approx(probability, abs=1e-6)
        assert result.baseline[model] == pytest.approx(
            stack.predict_all_models(features[100:160])[model].mean()
        )


def test_break_down_steps_equal_brute_force(stack, held_out, variables):
    features = held_out[0]
    patient = features.query("lactate_last > 3.5 and 36.6 < temperature_last < 37.4").iloc[0]

    steps = compute_break_down(stack, patient.to_numpy(), features.to_numpy()[:60], variables).steps

    assert steps.loc[0, ["label", "value"]].tolist() == ["Lactate", pytest.approx(patient["lactate_last"])]
    assert not steps["is_interaction"].any()
    rows = features[:60]
    for name, contribution in zip(steps["variable"], steps["stack"], strict=True):
        before, rows = rows, rows.assign(**patient[patient.index.str.startswith(name)])
        change = stack.predict_proba(rows)[:, 1].mean() - stack.predict_proba(before)[:, 1].mean()
        assert contribution == pytest.approx(change, abs=1e-9)


def test_break_down_reports_interaction(variables):
    features, _ = generate_labelled_features(3000, seed=3)
    both = (features["lactate_last"] > 2.8) & (features["noise_last"] > 58)
    stack = fit_stack(features, both.to_numpy(dtype=int))
    patient = features.query("lactate_last > 3.3 and noise_last > 63")[:1]

    result = compute_break_down(stack, patient.to_numpy()[0], features.to_numpy()[:100], variables)

    largest = result.steps.loc[result.steps["stack"].idxmax()]
    assert largest["is_interaction"] and set(largest["variable"].split(":")) == {"lactate", "noise"}
    total = result.baseline["stack"] + result.steps["stack"].sum()
    assert total == pytest.approx(stack.predict_proba(patient)[0, 1], abs=1e-6)


def test_concentration_and_impact_follow_thresholds():
    steps = pd.DataFrame({"label": list("abc"), "forest": [0.3, -0.2, 0.05], "xgboost": [0.09, 0.0, -0.01]})
    zero = pd.Series({"forest": 0.0, "xgboost": 0.0})
    result = BreakDown(zero, zero, steps)

    table = result.compute_concentration([0.1])

    assert table["contributions"].tolist() == [2, 0]
    assert table["mean_magnitude"].tolist() == pytest.approx([0.25, np.nan], nan_ok=True)
    assert result.to_frame()["impact"].tolist() == ["high", "high", "medium", "high", "low", "medium"]
