"""A model that trains quickly, and data for one."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sepsis_warehouse.train import train

VITALS = ["heart_rate_*", "temperature_*", "respiratory_rate_*"]


def train_linear(out, db, **options):
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.01))
    return train(out, db, **{"recipe": model, "features": VITALS, "across_hospitals": False} | options)


def generate_imbalanced_data(row_count, seed=0):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(row_count, 3)).astype(np.float32)
    return features, (rng.random(row_count) < 1 / (1 + np.exp(3 - 2 * features[:, 0]))) * 1
