"""Synthetic features with a known risk function, for testing explanations."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from xgboost import XGBClassifier

from sepsis_warehouse.modelling.stack import Stack

LACTATE_THRESHOLD, COLD, HOT = 3.0, 36.0, 38.2
DISTRIBUTIONS = {"lactate": (2.2, 0.8), "temperature": (37.0, 0.8), "noise": (50, 10), "sparse_noise": (5, 1)}
STATISTICS = {"last": (None, True), "mean_6h": (6, True), "max_24h": (24, True), "sd_6h": (6, False)}

DICTIONARY = pd.DataFrame(
    {
        "feature": f"{variable}_{statistic}",
        "variable": variable,
        "variable_label": variable.replace("_", " ").capitalize(),
        "variable_unit": "units",
        "statistic": statistic.partition("_")[0],
        "window_hours": window,
        "is_level": is_level,
    }
    for variable in DISTRIBUTIONS
    for statistic, (window, is_level) in STATISTICS.items()
)


def generate_labelled_features(rows, seed):
    """Return features and labels. Risk depends only on high lactate and, less, on abnormal temperature."""
    rng, columns = np.random.default_rng(seed), {}
    for name, (location, standard_deviation) in DISTRIBUTIONS.items():
        last = rng.normal(location, standard_deviation, rows)
        if name == "sparse_noise":
            last[rng.random(rows) < 0.6] = np.nan
        mean = last + rng.normal(0, standard_deviation / 4, rows)
        maximum = np.maximum(last, mean) + rng.exponential(standard_deviation / 4, rows)
        columns |= {f"{name}_last": last, f"{name}_mean_6h": mean, f"{name}_max_24h": maximum}
        columns[f"{name}_sd_6h"] = rng.exponential(standard_deviation / 4, rows) + 0 * last
    features = pd.DataFrame(columns, dtype=np.float32)
    is_abnormal = ~features["temperature_last"].between(COLD, HOT)
    risk = 0.05 + 0.55 * (features["lactate_last"] > LACTATE_THRESHOLD) + 0.25 * is_abnormal
    return features, (rng.random(rows) < risk).to_numpy(dtype=int)


def fit_stack(features, labels, *extra_base_models, **options):
    base_models = [
        ("forest", RandomForestClassifier(20, min_samples_leaf=15, random_state=0)),
        ("xgboost", XGBClassifier(n_estimators=40, max_depth=3, learning_rate=0.15)),
        *extra_base_models,
    ]
    return Stack(base_models, folds=2, **options).fit(features, labels)
