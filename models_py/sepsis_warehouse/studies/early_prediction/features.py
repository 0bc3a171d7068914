"""The paper's 88 features, among the columns of features_at_index.

The paper counts them but gives no list. Its Table A1 names 80. The other eight here complete the mean, lowest
and highest value of each lab, except for the blood gases, of which Table A1 only ever names the extremes.
"""

import pandas as pd

from sepsis_warehouse.modelling.data.dataset import WarehouseDataset

ELIXHAUSER = "study_only_elixhauser_index"

_VARIABLES_BY_STATISTICS = {
    "mean min max": (
        "heart_rate systolic_pressure diastolic_pressure mean_arterial_pressure respiratory_rate temperature "
        "spo2 shock_index age_x_systolic wbc platelets lactate potassium glucose chloride hematocrit "
        "creatinine hemoglobin inr prothrombin_time bun ptt bicarbonate bilirubin anion_gap"
    ),
    "min max": "ph paco2",
    "std": "anion_gap bicarbonate lactate platelets",
    "min": "gcs",
}
FEATURES = [
    *(
        f"{variable}_{statistic}"
        for statistics, variables in _VARIABLES_BY_STATISTICS.items()
        for variable in variables.split()
        for statistic in statistics.split()
    ),
    *("age_years", "weight", "has_oliguria", ELIXHAUSER),
]

_STATISTIC_LABELS = {"mean": "mean", "min": "lowest", "max": "highest", "std": "SD"}
# Variables that the look-backs derive, so dictionary.variables does not name them.
_DERIVED_LABELS = {
    "shock_index": "Shock index",
    "age_x_systolic": "Age × systolic pressure",
    "has_oliguria": "Oliguria",
    ELIXHAUSER: "Elixhauser index",
}


def describe_features(dataset: WarehouseDataset, features: pd.Index) -> pd.DataFrame:
    """Return, per feature, the label of its `variable`, and a `label` that adds the statistic."""
    names = dict(dataset.connection.execute("select variable, label from dictionary.variables").fetchall())
    names |= _DERIVED_LABELS
    described = {}
    for feature in features:
        if feature in names:
            described[feature] = names[feature], names[feature]
        else:
            variable, _, statistic = feature.rpartition("_")
            described[feature] = names[variable], f"{names[variable]}, {_STATISTIC_LABELS[statistic]}"
    return pd.DataFrame.from_dict(described, orient="index", columns=["variable", "label"])
