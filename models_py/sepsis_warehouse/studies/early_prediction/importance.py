"""Feature importance in the main window: Table A1, and XGBoost's gain and SHAP values."""

from dataclasses import dataclass

import pandas as pd

from sepsis_warehouse.explain.shap import compute_tree_shap
from sepsis_warehouse.modelling.threads import limit_threads
from sepsis_warehouse.studies.early_prediction.fold import Fold
from sepsis_warehouse.studies.early_prediction.protocol import MAIN_SELECTOR, Effort
from sepsis_warehouse.studies.early_prediction.samples import Sample
from sepsis_warehouse.studies.early_prediction.tables import tabulate_feature_selection


@dataclass(frozen=True)
class XGBoostExplanation:
    """`shap` and `values` have a row for each test row, and the features' labels as their columns."""

    selection: pd.DataFrame
    importances: pd.DataFrame
    shap: pd.DataFrame
    values: pd.DataFrame


def explain_xgboost(sample: Sample, labels: pd.Series, effort: Effort, seed: int) -> XGBoostExplanation:
    """Repeat the XGBoost fit that was tested, and explain it on the test rows with exact TreeSHAP."""
    is_test = sample.rows["is_test"]
    training, test = sample.features[~is_test], sample.features[is_test]
    with limit_threads(1):
        fold = Fold.prepare(training, sample.rows.loc[~is_test, "label"], test, seed)
        features = fold.select_features(MAIN_SELECTOR)
        model = fold.fit("XGBoost", features, effort.model_size, seed)
    shap = pd.DataFrame(compute_tree_shap(model, fold.held_out[features]), test.index, features)
    importances = pd.DataFrame(
        {
            "label": labels[features],
            "gain_share": model.feature_importances_,
            "mean_abs_shap": shap.abs().mean(),
        }
    )
    return XGBoostExplanation(
        selection=tabulate_feature_selection(training, fold, labels),
        importances=importances.sort_values("gain_share", ascending=False).reset_index(names="feature"),
        shap=shap.rename(columns=labels),
        values=test[features].rename(columns=labels),
    )
