"""The columns of the challenge's records, and of the predictions that are written for them."""

import re
from functools import cache, lru_cache

from sepsis_warehouse.ingest.dictionary import read_dictionary
from sepsis_warehouse.ingest.readers.columns import BOOLEAN_WORDS, Column, build_schema, normalize_column_name
from sepsis_warehouse.ingest.units import get_challenge_variables

# fmt: off
CHALLENGE_COLUMNS = (
    "HR", "O2Sat", "Temp", "SBP", "MAP", "DBP", "Resp", "EtCO2", "BaseExcess", "HCO3", "FiO2", "pH", "PaCO2",
    "SaO2", "AST", "BUN", "Alkalinephos", "Calcium", "Chloride", "Creatinine", "Bilirubin_direct", "Glucose",
    "Lactate", "Magnesium", "Phosphate", "Potassium", "Bilirubin_total", "TroponinI", "Hct", "Hgb", "PTT",
    "WBC", "Fibrinogen", "Platelets", "Age", "Gender", "Unit1", "Unit2", "HospAdmTime", "ICULOS",
    "SepsisLabel",
)
# fmt: on
REQUIRED_COLUMNS = ("HR", "O2Sat", "Temp", "SBP", "MAP", "DBP", "Resp", "Age", "Gender", "ICULOS")
MEASUREMENT_COLUMNS = CHALLENGE_COLUMNS[: CHALLENGE_COLUMNS.index("Age")]

_SEX_WORDS = {
    "m": "1",
    "male": "1",
    "man": "1",
    "f": "0",
    "female": "0",
    "woman": "0",
    "true": "1",
    "false": "0",
}
_WORDS = {
    "Gender": _SEX_WORDS | dict.fromkeys(("u", "unknown", "o", "other", "x"), ""),
    # The challenge writes 100 for everyone over 89.
    "Age": dict.fromkeys((">89", ">=90", "≥90", "90+"), "100"),
    **dict.fromkeys(("Unit1", "Unit2", "SepsisLabel"), BOOLEAN_WORDS),
}

VALUE_COLUMNS = [
    Column(
        name,
        "double",
        is_optional=name not in REQUIRED_COLUMNS,
        words=_WORDS.get(name, {}),
        has_limits=name in MEASUREMENT_COLUMNS,
    )
    for name in CHALLENGE_COLUMNS
]
COLUMNS = [
    *VALUE_COLUMNS,
    Column("Patient_ID", "varchar", is_optional=True, other_names=("patient", "stay_id", "pid")),
    # A file may have several of these. The first that has a value counts.
    *(Column(name, "varchar", is_optional=True) for name in ("hospital", "hospital_id", "hospital_name")),
]
_KEY_COLUMNS = [Column(name, "varchar") for name in ("stay_id", "hospital", "file_name")]
SCHEMA = build_schema([*_KEY_COLUMNS, Column("row_number", "integer"), *VALUE_COLUMNS])

SCORER_COLUMNS = ["PredictedProbability", "PredictedLabel"]
PREDICTION_COLUMNS = ["stay_id", "hour", "probability", "alert"]


@lru_cache
def is_records_header(header: tuple[str, ...]) -> bool:
    """Whether a table has most of the required columns, or any measurement by the hour."""
    present = {
        column.name
        for column in VALUE_COLUMNS
        if not column.spellings.isdisjoint(map(normalize_column_name, header))
    }
    has_hourly_values = "ICULOS" in present and not present.isdisjoint(MEASUREMENT_COLUMNS)
    return has_hourly_values or len(present.intersection(REQUIRED_COLUMNS)) > len(REQUIRED_COLUMNS) / 2


@lru_cache
def compare_header(header: tuple[str, ...]) -> tuple[list[str], list[str], str | None]:
    """The absent value columns, the unread names, and an error if one of those resembles an absent column."""
    absent = [column for column in COLUMNS if column.spellings.isdisjoint(map(normalize_column_name, header))]
    known = set().union(*(column.spellings for column in COLUMNS))
    unread = [name for name in header if normalize_column_name(name) not in known and name.strip()]
    errors = (
        f"has no column {column.name}, but has {name!r}. If that is {column.name}, rename it, and give "
        f"any unit in units (--unit). If not, add an empty column {column.name}."
        for name in unread
        for column in absent
        if _is_similar_name(name, column)
    )
    absent_values = [
        column.name for column in absent if column in VALUE_COLUMNS and column.name != "SepsisLabel"
    ]
    return absent_values, unread, next(errors, None)


@cache
def _read_variable_names() -> list[tuple[str, str]]:
    tables = read_dictionary()
    rows = tables["variables"].to_pylist() + tables["variable_names"].to_pylist()
    return [(row["variable"], row.get("label") or row["name"]) for row in rows]


def _split_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _is_similar_name(name: str, column: Column) -> bool:
    """Whether `name` contains the column's name, or is a synonym of it followed by at most a unit."""
    variable, words = get_challenge_variables().get(column.name), _split_words(name)
    synonyms = [*column.spellings, *(["sepsis", "label"] if column.name == "SepsisLabel" else [])]
    if variable:
        synonyms += [variable, *(synonym for each, synonym in _read_variable_names() if each == variable)]

    def remove_unit(text: str) -> str:
        return "".join(_split_words(re.split(r"[(\[]", text)[0]))

    phrases = {"".join(words[start : start + count]) for start in range(len(words)) for count in (1, 2, 3)}
    # hospital_days is no hospital, and patient_age no patient.
    is_contained = column in VALUE_COLUMNS and normalize_column_name(column.name) in phrases
    return is_contained or remove_unit(name) in map(remove_unit, synonyms)
