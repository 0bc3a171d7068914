"""The paper's tables from our predictions. Columns named `paper_*` hold the published values."""

from dataclasses import dataclass

import pandas as pd
from sklearn.metrics import confusion_matrix, roc_curve

from sepsis_warehouse.modelling.data.dataset import WarehouseDataset
from sepsis_warehouse.modelling.evaluation.bootstrap import Bootstrap, bootstrap_metrics
from sepsis_warehouse.studies.early_prediction.features import ELIXHAUSER
from sepsis_warehouse.studies.early_prediction.fold import Fold
from sepsis_warehouse.studies.early_prediction.protocol import (
    ALERT_PROBABILITY,
    MAIN_SELECTOR,
    PUBLISHED,
    SCORE_ALERT_POINTS,
    SCORES,
    Window,
)
from sepsis_warehouse.studies.early_prediction.samples import Sample
from sepsis_warehouse.studies.early_prediction.selection import SELECTORS

# The paper's names for the metrics.
_METRICS = {
    "auroc": "auroc",
    "accuracy": "accuracy",
    "sensitivity": "recall",
    "specificity": "specificity",
    "precision": "precision",
    "f_measure": "f1",
}
# For Table 1: diabetes, cancer, death and the length of stay in days, from each source's stays.
_EVENT_COLUMNS = (
    "has_diabetes_uncomplicated or has_diabetes_complicated, "
    "has_lymphoma or has_metastatic_cancer or has_solid_tumor, died_in_hospital, icu_days"
)
_HOURLY_COLUMNS = "null, null, null, last_hour / 24"


def apply_thresholds(scores: pd.DataFrame) -> pd.DataFrame:
    return scores >= [SCORE_ALERT_POINTS if name in SCORES.values() else ALERT_PROBABILITY for name in scores]


@dataclass(frozen=True)
class Scorer:
    """Computes metrics, with 95% CIs from a patient-level bootstrap."""

    resamples: int
    seed: int

    def compare_selectors(self, sample: Sample, out_of_fold: pd.DataFrame) -> pd.DataFrame:
        """Table 6."""
        parts = {name: _tabulate_metrics(self._bootstrap(sample, out_of_fold.xs(name))) for name in SELECTORS}
        ours = pd.concat(parts, names=["selector"]).reset_index()
        return PUBLISHED.join(ours, "table_6", "selector", "model")

    def compare_windows(
        self, samples: dict[Window, Sample], tested: dict[Window, pd.DataFrame]
    ) -> pd.DataFrame:
        """Tables 7 to 9."""
        parts = {
            window: _tabulate_metrics(self._bootstrap(samples[window], tested[window])) for window in samples
        }
        ours = pd.concat(parts, names=Window._fields).reset_index()
        return PUBLISHED.join(ours, "tables_7_to_9", *Window._fields, "model")

    def compare_with_scores(self, sample: Sample, scores: pd.DataFrame) -> pd.DataFrame:
        """Models and bedside scores on the same rows, with XGBoost's paired AUROC difference from each."""
        resampled = self._bootstrap(sample, scores)
        tests = resampled.compute_paired_tests("XGBoost").query("metric == 'auroc'").set_index("against")
        difference = tests[["low", "high", "p_value"]].add_prefix("xgboost_lead_")
        return (
            _tabulate_metrics(resampled)
            .assign(xgboost_lead=tests["difference"])
            .join(difference)
            .reset_index()
        )

    def _bootstrap(self, sample: Sample, scores: pd.DataFrame) -> Bootstrap:
        alerts = apply_thresholds(scores)
        outputs = {str(name): (scores[name], alerts[name]) for name in scores}
        return bootstrap_metrics(
            sample.rows.loc[scores.index], outputs, resamples=self.resamples, seed=self.seed
        )


def _tabulate_metrics(resampled: Bootstrap) -> pd.DataFrame:
    wide = resampled.compute_intervals().pivot(index="model", columns="metric")
    suffixes = {"value": "", "low": "_low", "high": "_high"}
    columns = {
        name + suffix: wide[statistic, metric]
        for metric, name in _METRICS.items()
        for statistic, suffix in suffixes.items()
    }
    return pd.DataFrame(columns).loc[list(resampled.values)]


def find_best_model(table_6: pd.DataFrame) -> str:
    """Select by cross-validated AUROC with the main selector, independently of the test patients."""
    return str(table_6[table_6["selector"] == MAIN_SELECTOR].set_index("model")["auroc"].idxmax())


def describe_population(dataset: WarehouseDataset, sample: Sample) -> pd.DataFrame:
    """Table 1. Length of stay and death describe the groups; no model sees them."""
    columns = _EVENT_COLUMNS if dataset.has_events else _HOURLY_COLUMNS
    query = f"select stay_id, {columns} from {dataset.get_relation('stays')}"
    stays = dataset.connection.execute(query).df()
    stays.columns = ["stay_id", "has_diabetes", "has_cancer", "died_in_hospital", "stay_days"]
    rows = sample.rows.join(stays.set_index("stay_id").astype(float), on="stay_id").join(sample.features)
    groups = {}
    for name, label in (("cases", 1), ("controls", 0)):
        group = rows[rows["label"] == label]
        groups[name] = {
            "rows": len(group),
            "with_diabetes": group["has_diabetes"].sum(min_count=1),
            "with_cancer": group["has_cancer"].sum(min_count=1),
            "died": group["died_in_hospital"].sum(min_count=1),
            "mean_elixhauser_index": group[ELIXHAUSER].mean(),
            "mean_age_years": group["age_years"].mean(),
            "mean_weight_kg": group["weight"].mean(),
            "mean_stay_days": group["stay_days"].mean(),
        }
    ours = pd.DataFrame(groups).reset_index(names="characteristic")
    return PUBLISHED.join(ours, "table_1", "characteristic")


def tabulate_feature_selection(training: pd.DataFrame, fold: Fold, labels: pd.Series) -> pd.DataFrame:
    """Table A1, for every feature. One that the missing-rate filter removed has no scores."""
    table = pd.DataFrame({"label": labels, "missing_share": training.isna().mean()}, index=training.columns)
    paper = PUBLISHED.read("table_a1", "feature").reindex(table.index, fill_value=False)
    for selector in SELECTORS:
        name = to_column_name(selector)
        table[name] = fold.score_features(selector)
        table[f"selected_by_{name}"] = table.index.isin(fold.select_features(selector))
        table[f"paper_selected_by_{name}"] = paper[selector]
    return table.sort_values("information_gain", ascending=False, kind="stable").reset_index(names="feature")


def to_column_name(selector: str) -> str:
    return selector.lower().replace(" ", "_")


def compute_confusion_matrices(labels: pd.Series, scores: pd.DataFrame) -> pd.DataFrame:
    cells = ["true_negatives", "false_positives", "false_negatives", "true_positives"]
    counts = {
        name: confusion_matrix(labels.loc[scores.index], alert.astype(int), labels=[0, 1]).ravel()
        for name, alert in apply_thresholds(scores).items()
    }
    return pd.DataFrame.from_dict(counts, orient="index", columns=cells).reset_index(names="model")


def compute_roc_curves(labels: pd.Series, scores: pd.DataFrame) -> pd.DataFrame:
    curves = []
    for name, score in scores.items():
        false_positive_rate, recall, _ = roc_curve(labels.loc[scores.index], score)
        curves.append(
            pd.DataFrame({"model": name, "false_positive_rate": false_positive_rate, "recall": recall})
        )
    return pd.concat(curves, ignore_index=True)
