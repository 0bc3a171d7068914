"""Display names of models, baselines and datasets."""

from pathlib import Path
from typing import Any

import pandas as pd

from sepsis_warehouse.rendering.formats import format_list

_MODEL_NAMES = pd.read_csv(Path(__file__).with_name("model_names.csv"), index_col="model")["name"]
_FORMATS = {"mimic3": "MIMIC-III", "mimic4": "MIMIC-IV", "eicu": "eICU", "physionet2019": "PhysioNet 2019"}


def get_model_name(model: str) -> str:
    return _MODEL_NAMES.get(model, model.replace("_", " ").capitalize())


def get_data_name(data: dict[str, Any]) -> str:
    """Describe the `data` entry of a run's manifest."""
    if "sources" in data:
        return format_list([get_data_name(source) for source in data["sources"].values()])
    formats = [_FORMATS[release] for release in data["release"].split("+") if release in _FORMATS]
    default = "data from a hospital's own extract" if data["release"] == "site" else "hourly files"
    name = f"data in {format_list(formats)} format" if formats else default
    return f"synthetic {name}" if data["is_synthetic"] else name


def append_unit(label: str, unit: str) -> str:
    return f"{label}, {unit}" if unit else label
