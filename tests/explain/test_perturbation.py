import numpy as np
import pytest

from sepsis_warehouse.explain.perturbation import PerturbationScorer


@pytest.mark.parametrize("seed", range(6))
def test_score_equals_stack_on_perturbed_rows(stack, held_out, seed):
    random, features = np.random.default_rng(seed), held_out[0][:200]
    columns = random.choice(features.shape[1], random.integers(1, 9), replace=False)
    rows = random.choice(len(features), 60, replace=False)
    source_rows = random.integers(len(features), size=([1, 2, 5, 31, 32, 40][seed], len(rows)))
    values = features.to_numpy()[:, columns][source_rows]
    values[random.random(values.shape) < 0.1] = np.nan

    scores = PerturbationScorer(stack, features).score(columns, values, rows)

    for variant, replacement in enumerate(values):
        perturbed = features.iloc[rows].copy()
        perturbed.iloc[:, columns] = replacement
        np.testing.assert_allclose(scores[:, variant].T, stack.predict_all_models(perturbed), atol=1e-6)


@pytest.mark.parametrize("stack", ["trees"], indirect=True)
def test_score_equals_stack_at_split_thresholds(stack, held_out):
    features = held_out[0][:20]
    tree = stack.named_estimators_["forest"].estimators_[0].tree_
    splits = (
        stack.named_estimators_["xgboost"]
        .get_booster()
        .trees_to_dataframe()
        .query("Feature == 'f0'")["Split"]
    )
    bounds = np.concatenate([tree.threshold[tree.feature == 0], splits.unique()]).astype(np.float32)
    values = np.concatenate([np.nextafter(bounds, -np.inf), bounds, np.nextafter(bounds, np.inf)])

    scores = PerturbationScorer(stack, features).score(
        np.array([0]), np.repeat(values[:, None, None], 20, axis=1)
    )

    perturbed = features.loc[np.tile(features.index, len(values))].assign(lactate_last=values.repeat(20))
    np.testing.assert_allclose(scores.reshape(3, -1).T, stack.predict_all_models(perturbed), atol=1e-6)
