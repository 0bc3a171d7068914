"""The features of each stay's newest hour, as a Polars user would write them."""

from collections.abc import Callable, Sequence

import pandas as pd
import polars as pl

from benchmarks.with_pandas import LAB_LIMITS, LABS, NEWS_LIMITS, OXYGEN_LIMITS, SCALES, VARIABLES

_CARRIED = [*LAB_LIMITS, *NEWS_LIMITS, "mean_arterial_pressure", "paco2", "wbc", "ph", "lactate"]


def _clean_variable(name: str) -> pl.Expr:
    value, lowest, highest = (
        pl.col(VARIABLES.at[name, "challenge_column"]),
        *VARIABLES.loc[name, ["lowest", "highest"]],
    )
    if name == "fio2":
        value = pl.when(value.is_between(20, 100)).then(value / 100).otherwise(value)
    value = pl.when(value.is_between(lowest, highest)).then(value.cast(pl.Float64))
    if name == "age_years":
        return value.floor().clip(upper_bound=90)
    return (value * SCALES[name] + 0.5).floor() / SCALES[name] if name in SCALES else value


def _count_conditions(*conditions: pl.Expr) -> pl.Expr:
    return pl.sum_horizontal(conditions).cast(pl.Float64)


def _compute_points(value: pl.Expr, below: Sequence[float], at_least: Sequence[float] = ()) -> pl.Expr:
    return _count_conditions(*(value < limit for limit in below), *(value >= limit for limit in at_least))


def _build_derived_expressions() -> dict[str, pl.Expr]:
    now = pl.col

    def before(name: str) -> pl.Expr:
        return pl.col(f"{name}_before")

    def last(name: str) -> pl.Expr:
        return pl.coalesce(name, before(name))

    def score(value: Callable[[str], pl.Expr], limits: dict[str, tuple[list[float], list[float]]]) -> pl.Expr:
        return pl.sum_horizontal(_compute_points(value(name), *own) for name, own in limits.items())

    def if_positive(value: pl.Expr) -> pl.Expr:
        return pl.when(value.cast(pl.Float64) > 0).then(value.cast(pl.Float64))

    labs, labs_before = score(last, LAB_LIMITS), score(before, LAB_LIMITS)
    oxygen, oxygen_before = (
        _compute_points(each("spo2") / each("fio2"), OXYGEN_LIMITS) for each in (last, before)
    )
    return {
        "icu_hours": now("hour"),
        "shock_index": now("heart_rate") / now("systolic_pressure"),
        "sofa": labs + _count_conditions(last("mean_arterial_pressure") < 70),
        "organ_score": labs + oxygen,
        "lab_points_added": if_positive(labs - labs_before),
        "oxygen_points_added": if_positive(oxygen - oxygen_before),
        "fever": if_positive(now("temperature") > 38),
        "oxygen_raised": if_positive(now("fio2") > before("fio2")),
        "new_blood_gas": if_positive(now("ph").is_not_null() & before("ph").is_null()),
        "new_lactate": if_positive(now("lactate").is_not_null() & before("lactate").is_null()),
        "qsofa": _count_conditions(last("respiratory_rate") >= 22, last("systolic_pressure") <= 100),
        "sirs": _count_conditions(
            ~last("temperature").is_between(36, 38),
            last("heart_rate") > 90,
            (last("respiratory_rate") > 20) | (last("paco2") < 32),
            ~last("wbc").is_between(4, 12),
        ),
        "news": score(last, NEWS_LIMITS),
        "lab_results": if_positive(_count_conditions(*(now(name).is_not_null() for name in LABS))),
        "respiratory_support": if_positive(now("fio2").is_not_null() | now("etco2").is_not_null()),
        "hospital_hours": now("hour") - now("hospital_admission_hour"),
        "is_unit_known": _count_conditions(now("is_medical_icu").is_not_null()),
        "ago": now("hour").max().over("stay_id") - now("hour"),
    }


def _build_statistic(name: str, variable: str, hours: int) -> pl.Expr:
    values = pl.col(variable).tail(hours)
    last, ago = values.last(ignore_nulls=True), pl.col("ago").tail(hours).filter(values.is_not_null())
    return {
        "current": lambda: values.last(),
        "last": lambda: last,
        "change": lambda: last - values.mean(),
        "step": lambda: (pl.col(variable) - pl.col(f"{variable}_before")).tail(hours).last(ignore_nulls=True),
        "total": lambda: values.sum(),
        "rise": lambda: values.last() - values.min(),
        "share": lambda: values.count() / pl.len().clip(upper_bound=hours),
        "age": lambda: ago.min().fill_null(hours),
        "span": lambda: (ago.max() + 1).fill_null(0),
    }.get(name, lambda: getattr(values, name)())()


def compile_feature_plan(dictionary: pd.DataFrame) -> Callable[[pl.DataFrame], pl.DataFrame]:
    """From raw rows to the features of a run's dictionary, by stay, for stays with no gap in their hours."""
    cleaned, derived = {name: _clean_variable(name) for name in VARIABLES.index}, _build_derived_expressions()
    before = pl.col(_CARRIED).forward_fill(limit=22).shift().over("stay_id").name.suffix("_before")
    features = {
        row.feature: _build_statistic(row.statistic, row.variable, int(row.window_hours))
        for row in dictionary.fillna({"window_hours": 1}).itertuples()
    }
    return lambda raw: (
        raw.select(stay_id="Patient_ID", hour="ICULOS", **cleaned)
        .with_columns(before)
        .with_columns(**derived)
        .group_by("stay_id")
        .agg(**features)
        .sort("stay_id")
    )
