"""`explain_model`, against the same tables of importance and dependence from sklearn.inspection."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn import inspection
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import roc_auc_score

from benchmarks.inputs import Inputs, make_run
from benchmarks.measuring import Job, create_python_side
from sepsis_warehouse import explain_model, load_run
from sepsis_warehouse.explain.model import FULL_SIZES, sample_rows
from sepsis_warehouse.explain.partial_dependence import MIN_PATIENT_COUNT, build_grid, shift_variable
from sepsis_warehouse.explain.shap import compute_variable_shap
from sepsis_warehouse.explain.variables import group_by_variable, group_by_window
from sepsis_warehouse.modelling.data.dataset import open_dataset
from sepsis_warehouse.modelling.threads import limit_threads

# By variable, the stack's drop in AUROC and its curve.
Tables = tuple[dict[str, float], dict[str, np.ndarray]]


class PerturbedRegressor(RegressorMixin, BaseEstimator):
    """scikit-learn moves single columns. So it is given a stand-in for each variable, which `expand` turns
    into features. One pass scores every member and the stack."""

    def __init__(self, score_all: Callable[..., Any], expand: Callable[[np.ndarray], np.ndarray]) -> None:
        self.score_all, self.expand = score_all, expand

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, X: np.ndarray, y: np.ndarray) -> PerturbedRegressor:
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.score_all(self.expand(X))


def prepare_explain_model(inputs: Inputs) -> Callable[[], Any]:
    run = load_run(inputs.run)

    def work() -> Tables:
        explained = explain_model(run, inputs.warehouse)
        drops, curves = (
            table.query("model == 'stack'")
            for table in (explained.variable_importance, explained.partial_dependence)
        )
        return (
            drops.set_index("variable")["auroc_drop"].to_dict(),
            {name: curve.to_numpy() for name, curve in curves.groupby("variable")["probability"]},
        )

    return work


def prepare_scikit_learn(inputs: Inputs) -> Callable[[], Any]:
    run = load_run(inputs.run)
    variables = group_by_variable(run.feature_dictionary, run.feature_names)
    groups = [one.columns for one in variables] + [
        *group_by_window(run.feature_dictionary, run.feature_names).values()
    ]

    def score_all(features: np.ndarray) -> np.ndarray:
        return run.stack.predict_all_models(
            pd.DataFrame(features, columns=run.feature_names, copy=False)
        ).to_numpy()

    def importance(features: np.ndarray, labels: pd.Series) -> dict[str, float]:
        own = np.arange(len(features))

        def shuffled(donors: np.ndarray) -> np.ndarray:
            altered = features.copy()
            for group in np.flatnonzero((donors != own[:, None]).any(axis=0)):
                altered[:, groups[group]] = features[np.ix_(donors[:, group], groups[group])]
            return altered

        def aurocs(model: PerturbedRegressor, donors: np.ndarray, labels: pd.Series) -> dict[int, float]:
            return dict(enumerate(roc_auc_score(labels, scores) for scores in model.predict(donors).T))

        donors = np.tile(own[:, None], len(groups))
        *_, of_stack = inspection.permutation_importance(
            PerturbedRegressor(score_all, shuffled),
            donors,
            labels,
            scoring=aurocs,
            n_repeats=FULL_SIZES.repeats,
            random_state=0,
        ).values()
        return dict(zip((one.name for one in variables), of_stack.importances_mean, strict=False))

    def curve(features: np.ndarray, variable: Any, rows: np.ndarray, grid: np.ndarray) -> np.ndarray:
        levels = dict(zip(grid, shift_variable(features, variable, rows, grid), strict=True))

        def at_value(values: np.ndarray) -> np.ndarray:
            altered = features[rows]
            altered[:, variable.levels] = levels[values[0, 0]]
            return altered

        values = features[rows, variable.current, None]
        model = PerturbedRegressor(score_all, at_value)
        return inspection.partial_dependence(model, values, [0], custom_values={0: grid})["average"][-1]

    @limit_threads()
    def work() -> Tables:
        rows, typical = sample_rows(run.predictions, FULL_SIZES, seed=0)
        with open_dataset(inputs.warehouse) as marts:
            frame = marts.read_features("features_hourly", rows, run.feature_names)
        features, curves = frame.to_numpy(), {}
        for one in variables:
            measured = typical[~np.isnan(features[typical, one.current])]
            chosen = measured[: FULL_SIZES.dependence_rows]
            if one.current in one.levels and rows["patient_id"][chosen].nunique() >= MIN_PATIENT_COUNT:
                curves[one.name] = curve(features, one, chosen, build_grid(features[measured, one.current]))
        compute_variable_shap(run.stack, frame.iloc[typical[: FULL_SIZES.shap_rows]], variables)
        return importance(features, rows["label"]), curves

    return work


def compare_tables(ours: Tables, theirs: Tables) -> str:
    for name, curve in ours[1].items():
        np.testing.assert_allclose(curve, theirs[1][name], atol=1e-6)
    # The two draw different shuffles.
    gap = max(abs(drop - theirs[0][name]) for name, drop in ours[0].items())
    assert gap < 0.005, gap
    return f"{len(ours[1])} curves are the same to 1e-6, and {len(ours[0])} AUROC drops to {gap:.4f}."


SIDES = {
    "explain_model": create_python_side(prepare_explain_model),
    "scikit-learn": create_python_side(prepare_scikit_learn),
}
JOBS = {"explain": Job(SIDES, compare_tables, make_run)}
