"""The global explanation of a run: feature importance, partial dependence and thresholds."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import pandas as pd

from sepsis_warehouse.common.progress import step
from sepsis_warehouse.explain.context import ExplanationContext, open_explanation_context
from sepsis_warehouse.explain.distributions import compute_quantiles
from sepsis_warehouse.explain.partial_dependence import (
    compute_dependence_curves,
    compute_profiles,
    summarize_profiles,
    tabulate_dependence,
)
from sepsis_warehouse.explain.permutation_importance import compute_permutation_importance
from sepsis_warehouse.explain.perturbation import PerturbationScorer
from sepsis_warehouse.explain.shap import compute_split_importance, compute_variable_shap
from sepsis_warehouse.explain.thresholds import find_thresholds
from sepsis_warehouse.explain.variables import group_by_window
from sepsis_warehouse.modelling.estimators.meta_learner import STACK
from sepsis_warehouse.runs import Run


@dataclass(frozen=True)
class SampleSizes:
    """The maximum row count of each method, and the number of permutations."""

    random_rows: int
    extra_positive_rows: int
    dependence_rows: int
    shap_rows: int
    repeats: int


FULL_SIZES = SampleSizes(
    random_rows=6000, extra_positive_rows=2000, dependence_rows=1000, shap_rows=1000, repeats=3
)
QUICK_SIZES = SampleSizes(
    random_rows=2500, extra_positive_rows=700, dependence_rows=400, shap_rows=500, repeats=3
)


@dataclass(frozen=True, repr=False)
class ModelExplanation:
    """The global explanation of a run. A table with a `variable` also has its `label` and `unit`.

    Attributes
    ----------
    sample : DataFrame
        One row: `rows`, `positive_rows`, `patients`, `shap_model`, `shap_rows` and `repeats`.
    variable_importance, window_importance : DataFrame
        By `variable` or `window_hours`, and `model`: `auroc_drop`, with its 95% CI in `low` and `high`.
    split_importance, shap_importance : DataFrame
        By `variable`: its `share` of each `model`'s gain or impurity decrease; its `mean_absolute_shap`.
    quantiles : DataFrame
        By `variable` and quantile (`share`): `value`, `normal_value` and `skewness`.
    partial_dependence : DataFrame
        By `variable`, `model` and `value`: the mean `probability` over `rows` rows.
    profiles, profile_summary : DataFrame
        Each curve's `range`, `minimum`, `maximum`, `mean` and `agreement`; their summary by `model`.
    thresholds : DataFrame
        `variable`, `direction`, `threshold`, `low`, `high`, `risk_ratio`, `priority` and `reason`.
    shap_values, shap_inputs : DataFrame
        Each sampled row's SHAP values and values, by variable. Only these two hold patient data.
    """

    sample: pd.DataFrame
    variable_importance: pd.DataFrame
    window_importance: pd.DataFrame
    split_importance: pd.DataFrame
    shap_importance: pd.DataFrame
    quantiles: pd.DataFrame
    partial_dependence: pd.DataFrame
    profiles: pd.DataFrame
    profile_summary: pd.DataFrame
    thresholds: pd.DataFrame
    shap_values: pd.DataFrame
    shap_inputs: pd.DataFrame

    def __repr__(self) -> str:
        importance = self.variable_importance[self.variable_importance["model"] == STACK].head(5)
        leading = importance[["label", "auroc_drop"]].to_string(index=False, float_format="{:.4f}".format)
        return f"ModelExplanation\n{leading}\nTables: {', '.join(field.name for field in fields(self))}"

    def get_aggregate_tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables without patient data, by name."""
        names = (field.name for field in fields(self) if field.name not in ("shap_values", "shap_inputs"))
        return {name: getattr(self, name) for name in names}


def explain_model(run: str | Path | Run, db: str | Path, *, quick: bool = False) -> ModelExplanation:
    """Compute a run's feature importance and partial dependence on a sample of its evaluated rows.

    Parameters
    ----------
    run : str, Path or Run
        The run, or its directory.
    db : str or Path
        The warehouse that the run was evaluated on.
    quick : bool, default False
        Use a smaller sample.

    Returns
    -------
    ModelExplanation
    """
    with open_explanation_context(run, db) as context:
        return compute_model_explanation(context, QUICK_SIZES if quick else FULL_SIZES)


def compute_model_explanation(context: ExplanationContext, sizes: SampleSizes) -> ModelExplanation:
    run, variables, seed = context.run, context.variables, context.run.options["seed"]
    with step("Reading the rows to explain"):
        run.require_outcomes()
        rows, random_indices = sample_rows(run.predictions, sizes, seed)
        context.check_evaluated_data()
        features = context.read_features(rows)
        scorer = PerturbationScorer(run.stack, features)
    names = pd.DataFrame([variable.describe() for variable in variables])

    def add_labels(table: pd.DataFrame) -> pd.DataFrame:
        table = table.merge(names, on="variable", how="left")
        return table[[*names.columns, *table.columns.drop(names.columns)]]

    patients = rows["patient_id"]
    windows = group_by_window(run.feature_dictionary, run.feature_names)
    groups = {variable.name: variable.columns for variable in variables} | windows
    importance = compute_permutation_importance(
        scorer, rows["label"], groups, patients=patients, repeats=sizes.repeats, seed=seed
    )
    is_window = importance["group"].isin(list(windows))
    by_window = importance[is_window].astype({"group": int}).rename(columns={"group": "window_hours"})
    by_variable = importance[~is_window].astype({"group": "str"}).rename(columns={"group": "variable"})
    important = by_variable.loc[(by_variable["model"] == STACK) & (by_variable["low"] > 0), "variable"]

    curves = compute_dependence_curves(
        scorer, variables, patients=patients, row_indices=random_indices, max_row_count=sizes.dependence_rows
    )
    dependence = tabulate_dependence(curves)
    curve_profiles = compute_profiles(dependence)

    with step("SHAP values"):
        inputs = features.iloc[random_indices[: sizes.shap_rows]]
        shap_model, shap = compute_variable_shap(run.stack, inputs, variables)
    shap_importance = shap.abs().mean().rename_axis("variable").reset_index(name="mean_absolute_shap")
    shap_importance = shap_importance.astype({"variable": "str", "mean_absolute_shap": float})

    sample = {"rows": len(rows), "positive_rows": rows["label"].sum(), "patients": patients.nunique()}
    sample |= {"shap_model": shap_model, "shap_rows": len(shap), "repeats": sizes.repeats}
    return ModelExplanation(
        sample=pd.DataFrame([sample]),
        variable_importance=add_labels(by_variable.sort_values("auroc_drop", ascending=False, kind="stable")),
        window_importance=by_window.reset_index(drop=True),
        split_importance=add_labels(compute_split_importance(run.stack, variables)),
        shap_importance=add_labels(shap_importance.sort_values("mean_absolute_shap", ascending=False)),
        quantiles=add_labels(compute_quantiles(scorer.features[random_indices], variables)),
        partial_dependence=add_labels(dependence),
        profiles=add_labels(curve_profiles),
        profile_summary=summarize_profiles(curve_profiles),
        thresholds=add_labels(find_thresholds(curves, set(important), run.stack.leading_models, seed=seed)),
        shap_values=shap,
        shap_inputs=pd.DataFrame({variable.name: inputs.iloc[:, variable.current] for variable in variables}),
    )


def sample_rows(predictions: pd.DataFrame, sizes: SampleSizes, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Sample rows at random, add positive rows to narrow AUROC CIs, and return the random indices too."""
    order = np.random.default_rng(seed).permutation(len(predictions))
    random_indices, remaining = np.split(order, [sizes.random_rows])
    positives = remaining[predictions["label"].to_numpy()[remaining] == 1][: sizes.extra_positive_rows]
    rows = predictions.iloc[np.concatenate([random_indices, positives])].reset_index(drop=True)
    return rows, np.arange(len(random_indices))
