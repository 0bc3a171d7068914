"""The default recipe: a random forest, XGBoost and a small MLP on features_hourly.

Septic patients are few and each gives many near-identical rows, so all three are strongly regularised.
"""

from pathlib import Path

import yaml
from sklearn.ensemble import RandomForestClassifier
from skopt.space import Integer, Real
from xgboost import XGBClassifier

from sepsis_warehouse.common.choices import Task
from sepsis_warehouse.modelling.estimators.imputer import MedianImputer
from sepsis_warehouse.modelling.estimators.mlp import DropoutMLPClassifier
from sepsis_warehouse.modelling.recipes import Recipe
from sepsis_warehouse.modelling.stack import Stack

# These interact with most vital signs, so the base models sample them more often.
CONTEXT = ("icu_hours", "recorded_hours", "hospital_admission_hour", "is_medical_icu", "is_surgical_icu")
CONTEXT_WEIGHT = 8.0


def create_recipe(task: Task, seed: int) -> Recipe:
    hyperparameters = yaml.safe_load(Path(__file__).with_suffix(".yml").read_bytes())[task]
    boosting = XGBClassifier(colsample_bytree=0.15, colsample_bynode=0.3, max_bin=64, random_state=seed)
    base_models = [
        ("forest", RandomForestClassifier(criterion="entropy", random_state=seed)),
        ("xgboost", boosting),
        ("network", DropoutMLPClassifier(random_state=seed)),
    ]
    stack = Stack(base_models, preprocessor=MedianImputer(), folds=3, random_state=seed)
    leaf = hyperparameters["forest"]["min_samples_leaf"]
    child = hyperparameters["xgboost"]["min_child_weight"]
    return Recipe(
        stack=stack.with_hyperparameters(hyperparameters),
        # A search on a subsample is noisy and gains nothing on the challenge, so it runs only when asked for,
        # within ranges that performed well in cross-validation.
        trials=0,
        search_spaces={
            "forest": [
                Integer(leaf // 2, leaf * 2, name="min_samples_leaf"),
                Real(0.05, 0.15, name="max_features"),
            ],
            "xgboost": [
                Integer(4, 6, name="max_depth"),
                Real(0.12, 0.25, name="colsample_bytree"),
                Real(child / 2, child * 2, "log-uniform", name="min_child_weight"),
            ],
        },
        feature_weights=dict.fromkeys(CONTEXT, CONTEXT_WEIGHT),
        tuning_folds_scored=1,
        tuning_overrides={
            "forest": {"n_estimators": 30},
            "xgboost": {"n_estimators": lambda trees: trees // 3, "learning_rate": lambda rate: rate * 3},
        },
    )
