"""Compares each statistic with a plain Python reference."""

import math
import statistics

import pandas as pd
import pytest

from sepsis_warehouse.cohort.groups import Group
from sepsis_warehouse.cohort.survival import compute_log_rank_p_value, estimate_kaplan_meier
from sepsis_warehouse.cohort.table_one import compute_smd


def get_known_values(rows, column):
    return [row[column] for row in rows if row[column] is not None]


def get_survival_times(rows):
    """Return (days, is_death) for each row."""
    died = [(row["days_to_death"], True) for row in rows if row["days_to_death"] is not None]
    return died + [
        (days, False)
        for days in get_known_values([r for r in rows if r["days_to_death"] is None], "follow_up_days")
    ]


def test_flow_separates_unknown_from_false(study, stays, groups):
    adults = stays[(stays["age_years"] >= 18).fillna(False)]
    included = [row for rows in groups.values() for row in rows]
    flow = pd.read_csv(study.page.with_name("flow.csv"))
    assert flow["stays"].tolist() == [300, len(adults), len(included)]
    assert flow["excluded"].tolist() == [0, (stays["age_years"] < 18).sum(), (~adults["is_sepsis"]).sum()]
    assert flow["unknown"].tolist() == [0, stays["age_years"].isna().sum(), adults["is_sepsis"].isna().sum()]
    assert flow["patients"].iloc[-1] == len({(row["source"], row["patient_id"]) for row in included})
    written = pd.read_parquet(study.page.with_name("cohort.parquet"))
    assert sorted(zip(written["source"], written["stay_id"], strict=True)) == sorted(
        (row["source"], row["stay_id"]) for row in included
    )


def test_table_one_uses_known_values_only(study, groups):
    numbers = study.table_one.set_index(["column", "level", "group"]).sort_index()
    for name, rows in groups.items():
        lactates, lactate = (
            get_known_values(rows, "first_day_lactate_max"),
            numbers.loc["first_day_lactate_max", "", name],
        )
        quartiles = statistics.quantiles(lactates, method="inclusive")
        assert lactate[["q1", "median", "q3"]].tolist() == pytest.approx(quartiles)
        assert lactate["missing"] == len(rows) - len(lactates)
        assert numbers.loc["is_male", "", name]["share"] == pytest.approx(
            statistics.mean(get_known_values(rows, "is_male"))
        )
        ventilated = [hours > 0 for hours in get_known_values(rows, "ventilation_hours")]
        assert numbers.loc["ventilation_hours", "", name]["share"] == pytest.approx(
            statistics.mean(ventilated)
        )
        stages = get_known_values(rows, "kdigo_stage_max")
        stage = numbers.loc["kdigo_stage_max", "2", name]
        assert (stage["count"], stage["known"]) == (stages.count(2), len(stages))

    males = get_known_values([row for rows in groups.values() for row in rows], "is_male")
    shown = pd.read_csv(study.page.with_name("table_one.csv"), index_col=0).loc["Male"]
    assert shown.iloc[0] == f"{sum(males)}/{len(males)} ({statistics.mean(males):.1%})"
    assert shown["Missing"] == len(study.stays) - len(males) > 0
    assert list(shown.index[1:4]) == [f"{name} (n={len(rows)})" for name, rows in groups.items()]


def test_late_mortality_is_missing_when_censored_at_discharge(study, groups):
    followed = [row for rows in groups.values() for row in rows if row["source"] == "mimic4"]
    [row] = study.table_one.query("column == 'is_dead_by_day_90' and group == 'All'").itertuples()
    assert row.known == len(get_known_values(followed, "is_dead_by_day_90"))


def test_smd_excludes_unknown_group(study, groups):
    smd = study.table_one.groupby("column")["smd"].first()
    no, yes, _ = (get_known_values(rows, "age_years") for rows in groups.values())
    spread = math.sqrt((statistics.variance(no) + statistics.variance(yes)) / 2)
    assert smd["age_years"] == pytest.approx(abs(statistics.mean(no) - statistics.mean(yes)) / spread)
    p, q, _ = (statistics.mean(get_known_values(rows, "is_male")) for rows in groups.values())
    assert smd["is_male"] == pytest.approx(abs(p - q) / math.sqrt((p * (1 - p) + q * (1 - q)) / 2))
    assert smd["is_sepsis"] == 0 and math.isnan(smd["is_septic_shock"])


def test_smd_is_largest_pairwise_difference():
    samples = [pd.Series([-1.0, 0, 1]) + shift for shift in (1, 0, 3)]
    assert compute_smd([pd.Series([math.nan]), *samples], is_proportion=False) == pytest.approx(3)


def test_survival_matches_product_limit_with_log_log_ci(study, groups):
    for name, rows in groups.items():
        ends, curve = get_survival_times(rows), study.survival[study.survival["group"] == name]
        assert curve["day"].max() == 28
        for point in curve.itertuples():
            alive, greenwood, dead = 1, 0, 0
            for day in range(int(point.day) + 1):
                at_risk, deaths = sum(end >= day for end, _ in ends), ends.count((day, True))
                alive, dead = alive * (1 - deaths / at_risk), dead + deaths
                greenwood += deaths / at_risk / (at_risk - deaths)
            assert (point.at_risk, point.deaths, point.survival) == (at_risk, dead, pytest.approx(alive))
            if dead:
                width = math.exp(1.959964 * math.sqrt(greenwood) / abs(math.log(alive)))
                assert (point.low, point.high) == pytest.approx((alive**width, alive ** (1 / width)))


def test_log_rank_test_censors_at_last_day(study, groups):
    no, yes, _ = map(get_survival_times, groups.values())
    excess = variance = 0
    for day in range(29):
        first, both = (sum(end >= day for end, _ in ends) for ends in (no, no + yes))
        deaths = (no + yes).count((day, True))
        excess += no.count((day, True)) - deaths * first / both
        variance += deaths * first / both * (1 - first / both) * (both - deaths) / (both - 1)
    assert study.log_rank_p_value == pytest.approx(math.erfc(abs(excess) / math.sqrt(2 * variance)))


def test_survival_is_undefined_after_last_follow_up():
    five = pd.DataFrame({"source": "site", "patient_id": range(5), "follow_up_days": [1.0, 2, 3, 4, 10]})
    home = Group("home", five.assign(days_to_death=math.nan))
    dead = Group("dead", five.assign(days_to_death=five["follow_up_days"]))
    alive = estimate_kaplan_meier([home, dead], [0, 7, 28]).set_index(["group", "day"])["survival"]
    assert alive["home", 7] == 1 and math.isnan(alive["home", 28])
    assert alive["dead", 7] == pytest.approx(0.2) and alive["dead", 28] == 0
    assert compute_log_rank_p_value([home, home], 28) is None


def test_sofa_trajectory_uses_stays_still_in_icu(study, groups, hours):
    sofa = {(row.source, row.stay_id, row.hour): row.sofa for row in hours.itertuples()}
    assert len(study.sofa) == 3 * 29
    for point in study.sofa.itertuples():
        present = [row for row in groups[point.group] if (row["source"], row["stay_id"], point.hour) in sofa]
        assert point.stays == len(present)
        if len({(row["source"], row["patient_id"]) for row in present}) < 5:
            assert pd.isna(point.median)
        else:
            scores = [sofa[row["source"], row["stay_id"], point.hour] for row in present]
            assert [point.q1, point.median, point.q3] == statistics.quantiles(scores, method="inclusive")
