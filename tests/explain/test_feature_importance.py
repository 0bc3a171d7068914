import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from sepsis_warehouse.explain.permutation_importance import compute_permutation_importance
from sepsis_warehouse.explain.perturbation import PerturbationScorer
from sepsis_warehouse.explain.shap import compute_split_importance, compute_variable_shap


def get_column_groups(variables):
    return {variable.name: variable.columns for variable in variables}


def test_permutation_importance_ranks_signal_above_noise(stack, held_out, variables):
    table = compute_permutation_importance(
        PerturbationScorer(stack, held_out[0]), held_out[1], get_column_groups(variables)
    )

    for model in ("forest", "xgboost", "stack"):
        ranked = table[table["model"] == model].sort_values("auroc_drop", ascending=False)
        assert ranked["group"].tolist()[:2] == ["lactate", "temperature"]
        # Of 18 intervals for noise, one may well miss by chance. Half as wide again, they hold together.
        margin = 1.5 * (ranked["auroc_drop"] - ranked["low"])
        assert (ranked["auroc_drop"] > margin).tolist() == [True, True, False, False]


def test_permutation_importance_equals_brute_force_auroc_drop(stack, held_out, variables):
    (features, labels), columns = held_out, variables[1].columns
    permuted = features.copy()
    permuted.iloc[:, columns] = features.to_numpy()[np.random.default_rng(7).permutation(len(labels))][
        :, columns
    ]
    before, after = stack.predict_all_models(features), stack.predict_all_models(permuted)

    table = compute_permutation_importance(
        PerturbationScorer(stack, features), labels, {"one": columns}, repeats=1, seed=7
    )

    expected = [
        roc_auc_score(labels, before[model]) - roc_auc_score(labels, after[model]) for model in table["model"]
    ]
    np.testing.assert_allclose(table["auroc_drop"], expected, atol=1e-4)


def test_permutation_importance_clusters_ci_by_patient(stack, held_out, variables):
    features, labels = held_out[0][:300], held_out[1][:300]
    copies = np.repeat(np.arange(300), 16)
    scorer, groups = PerturbationScorer(stack, features.iloc[copies]), {"lactate": variables[0].columns}

    clustered = compute_permutation_importance(scorer, labels[copies], groups, patients=copies)
    independent = compute_permutation_importance(scorer, labels[copies], groups)

    assert (clustered.eval("high - low") > 2.5 * independent.eval("high - low")).all()


def test_variable_shap_sums_to_xgboost_margin(stack, held_out, variables):
    features = held_out[0][:300]
    margin = stack.named_estimators_["xgboost"].predict(stack.preprocess(features), output_margin=True)

    name, shap = compute_variable_shap(stack, features, variables)

    assert name == "xgboost" and np.ptp(margin - shap.sum(axis=1)) < 1e-4
    assert shap.abs().mean().nlargest(2).index.tolist() == ["lactate", "temperature"]


def test_split_importance_sums_to_one_and_ranks_signal_first(stack, variables):
    fractions = compute_split_importance(stack, variables).pivot(
        index="variable", columns="model", values="share"
    )

    assert fractions.sum().tolist() == pytest.approx([1, 1])
    assert fractions.idxmax().tolist() == ["lactate", "lactate"]
