"""Notes on how a run's labels were defined."""

from typing import Any

from sepsis_warehouse.modelling.data.pooled import get_data_by_source

_MAIN_OPTIONS = ["onset", "cultures", "min_antibiotic_days"]
_HOURLY_LABELS = (
    "the hourly files' own labels (in the 2019 challenge, onset is the earlier of suspicion and the rise in "
    "SOFA, and suspicion needs a blood culture and 72 hours of antibiotics)"
)
SHOCK_NOTE = (
    "This model predicts septic shock, and not sepsis. Its cases and onsets are those of shock, "
    "and a stay with sepsis alone counts as a control."
)


def _get_options_by_source(source: str, data: dict[str, Any]) -> dict[str, dict[str, str]]:
    return {name: part["sepsis3_options"] for name, part in get_data_by_source(source, data).items()}


def format_no_cultures_note(uses: dict[str, dict[str, Any]]) -> str | None:
    """`uses` has the `source` and `data` of each use of labels, such as "training"."""
    phrases = [
        f"{use} on {name}"
        for use, origin in uses.items()
        for name, options in _get_options_by_source(origin["source"], origin["data"]).items()
        if "none" in options.get("cultures", "").split()
    ]
    if not phrases:
        return None
    return (
        f"For {' and '.join(phrases)}, suspicion of infection rests on antibiotics alone, without cultures. "
        "That is a different definition from Sepsis-3's."
    )


def describe_label_difference(trained_on: dict[str, Any], data: dict[str, Any]) -> str | None:
    """How a run's labels were defined differently from those of `data`, or None if nothing shows it."""
    current = data["sepsis3_options"]
    by_source = _get_options_by_source(trained_on["source"], trained_on["data"])
    differences = {name: _describe_difference(options, current) for name, options in by_source.items()}
    phrases = [f"The run was trained on {name} {text}." for name, text in differences.items() if text]
    if not phrases:
        return None
    return " ".join(["The run's labels were defined differently from this data's.", *phrases])


def _describe_difference(trained: dict[str, str], current: dict[str, str]) -> str | None:
    if bool(trained) != bool(current):
        sepsis3 = f"Sepsis-3 labels with {_format_options(trained or current, _MAIN_OPTIONS)}"
        before, after = (sepsis3, _HOURLY_LABELS) if trained else (_HOURLY_LABELS, sepsis3)
        return f"from {before}, and this data has {after}"
    # An option that only one side records was added by a later release.
    if names := [name for name in trained if trained[name] != current.get(name, trained[name])]:
        return f"with {_format_options(trained, names)}, and this data has {_format_options(current, names)}"
    return None


def _format_options(options: dict[str, str], names: list[str]) -> str:
    return ", ".join(f"{name}={options[name]}" for name in names if name in options)
