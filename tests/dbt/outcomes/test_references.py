"""The MIMIC-IV demo against mimic-code's concepts. Each difference must fall under a named reason."""

import pytest

from sepsis_warehouse import warehouse
from tests.support.clinical_views import create_clinical_views

pytestmark = pytest.mark.slow

VIEWS = """
    create temp view hours as
    select *, icu_in_at + hour * interval 1 hour as began, icu_in_at + (hour + 1) * interval 1 hour as ended
    from mimic.organ_support_hourly inner join (select stay_id, icu_in_at from mimic.stays) using (stay_id);

    create temp table first_day_events as
    select stays.stay_id, events.*, stays.icu_in_at, stays.ended_at
    from int_events as events inner join int_stays as stays using (patient_id)
    where measured_at between icu_in_at - interval 6 hour and icu_in_at + interval 24 hour;
"""
IS_UNSTAGED = "ours is null and stay_id in (select stay_id from mimic.stay_summary where is_chronic_dialysis)"
# Our column, then their table and column.
FIRST_DAY = {
    "heart_rate_max": ("vitalsign", "heart_rate_max"),
    "systolic_pressure_min": ("vitalsign", "sbp_min"),
    "mean_arterial_pressure_min": ("vitalsign", "mbp_min"),
    "respiratory_rate_max": ("vitalsign", "resp_rate_max"),
    "temperature_min": ("vitalsign", "temperature_min"),
    "temperature_max": ("vitalsign", "temperature_max"),
    "spo2_min": ("vitalsign", "spo2_min"),
    "bilirubin_max": ("lab", "bilirubin_total_max"),
} | {
    name: ("lab", name)
    for name in [
        "bicarbonate_min", "potassium_max", "creatinine_max", "bun_max", "platelets_min", "wbc_min",
        "wbc_max",
        "hemoglobin_min", "inr_max", "glucose_min", "glucose_max",
    ]
}  # fmt: skip


@pytest.fixture(scope="module")
def connection(mimic4_warehouse, reference_dir):
    with warehouse.connect(mimic4_warehouse) as connection:
        for path in (reference_dir / "mimic4" / "mimic-code").glob("*.csv.gz"):
            name = path.name.partition(".")[0]
            connection.execute(f"create or replace temp table their_{name} as from read_csv(?)", [str(path)])
        create_clinical_views(connection)
        connection.execute(VIEWS)
        yield connection


def count_by_reason(connection, comparison, reasons):
    """Counts the rows whose `ours` and `theirs` are equal, and the others by the first reason that holds."""
    cases = " ".join(f"when {condition} then $${reason}$$" for reason, condition in reasons.items())
    query = f"""
        with compared as materialized ({comparison})
        select case
            when ours is not distinct from theirs then 'equal' {cases} end, count(*) from compared group by 1
    """
    counts = dict(connection.sql(query).fetchall())
    assert None not in counts, f"{counts[None]} differences have no reason"
    return [counts.get(reason, 0) for reason in ["equal", *reasons]]


def is_in_procedure(variable_pattern):
    """The condition that a procedure, whose value is its hours, runs within an hour of the compared one."""
    return f"""exists (
        from int_stay_events where stay_id = compared.stay_id and variable like '{variable_pattern}'
            and measured_at < ended + interval 1 hour and measured_at + to_seconds(value * 3600) > began
    )"""


def test_first_day_values_match_mimic_code(connection):
    comparison = " union all ".join(
        f"""
        select stay_id, '{name[:-4]}' as variable, round(first_day_{name}, 2)
            as ours, round({column}, 2) as theirs
        from mimic.stay_summary left join their_first_day_{table} using (stay_id)
        """
        for name, (table, column) in FIRST_DAY.items()
    )

    def has_event(side, condition):
        return f"""exists (
            from first_day_events as events
            where events.stay_id = compared.stay_id and events.variable = compared.variable
                and abs(coalesce(value, charted_number) - {side}) < 0.006 and {condition}
        )"""

    assert count_by_reason(connection, comparison, {
        "theirs is from after the stay's end": has_event("theirs", "measured_at > ended_at"),
        "theirs is implausible": has_event("theirs", "value is null"),
        "ours is from a blood gas":
            has_event("ours", "code in ('50803', '50822', '50811', '50809', '52024')"),
        "ours is from another device": has_event("ours", "code in ('224167', '227243', '224322')"),
        "theirs averages the readings of one moment": has_event("ours", """exists (
            from first_day_events as others
            where (others.stay_id, others.variable, others.measured_at)
                = (events.stay_id, events.variable, events.measured_at) and others.code <> events.code
        )"""),
        "ours is from before ICU admission": has_event("ours", "measured_at < icu_in_at"),
        "ours is a core temperature": has_event("ours", "code in ('226329', '227632', '227634')"),
        "theirs is an isolated spike": "variable in ('glucose', 'potassium', 'mean_arterial_pressure') and "
            + has_event("theirs", """case events.variable
                when 'glucose' then value > 600 when 'potassium' then value > 7 else value < 30
            end"""),
    }) == [2488, 38, 1, 82, 1, 24, 14, 8, 4]  # fmt: skip


def test_first_day_urine_matches_mimic_code(connection):
    comparison = """
        select stay_id, first_day_urine_ml as ours, urineoutput as theirs, items.*
        from mimic.stay_summary
        left join their_first_day_urine_output using (stay_id)
        left join (
            select
                stay_id,
                coalesce(sum(value) filter (code in ('226627', '226631') and is_ours), 0) as theatre_ml,
                bool_or(variable = 'bladder_irrigation') as is_irrigated
            from (select *, measured_at <= ended_at and measured_at < icu_in_at + interval 24 hour as is_ours
                from first_day_events where measured_at >= icu_in_at)
            group by stay_id
        ) as items using (stay_id)
    """
    assert count_by_reason(connection, comparison, {
        "ours has urine from the theatre": "ours - theatre_ml = coalesce(theirs, 0)",
        "theirs nets bladder irrigation": "is_irrigated",
    }) == [106, 33, 1]  # fmt: skip


def test_first_day_sofa_matches_mimic_code(connection):
    organs = "columns('^(respiration|coagulation|liver|cardiovascular|cns|renal)$')"
    connection.execute(f"""
        create temp table first_day_organs as
        select stay_id, component, last_hour, ours, coalesce(theirs, 0) as theirs
        from (
            unpivot (
                select stay_id, last_hour, max({organs})
                from mimic.sofa_hourly inner join int_stays using (stay_id)
                where hour between least(17, last_hour) and 23 group by stay_id, last_hour
            ) on {organs} into name component value ours
        )
        left join (unpivot their_first_day_sofa on {organs} into name component value theirs)
            using (stay_id, component)
    """)
    totals = "select stay_id, sum(ours) from first_day_organs group by stay_id"
    summary = "select stay_id, first_day_sofa from mimic.stay_summary"
    assert connection.sql(f"{totals} except {summary}").fetchall() == []

    def has_row(table, condition):
        return f"exists (from {table} as own where own.stay_id = compared.stay_id and {condition})"

    is_ventilated = has_row("int_blood_gases", "is_ventilated and hour between -6 and 23")
    assert count_by_reason(connection, "from first_day_organs", {
        "they score part of a day's urine": "component = 'renal' and theirs > ours and "
            + has_row("their_first_day_urine_output", "urineoutput < if(theirs = 4, 200, 500)"),
        "theirs is from after the stay's end": "theirs > ours and last_hour < 23",
        "a short stay looks back a whole day": "ours > theirs and last_hour < 17",
        "their ventilated ratio of 200 to 399 scores 0":
            f"component = 'respiration' and theirs = 0 and ours < 3 and {is_ventilated}",
        "ventilation differs": f"component = 'respiration' and theirs = 2 and ours > 2 and {is_ventilated}",
        "they count an infusion's first hour": "component = 'cardiovascular' and theirs > ours and "
            + has_row("int_pressor_rates", "coalesce(first_hour, 24) > 23"),
        "ours is an earlier lab that still stands": "component = 'liver' and ours > theirs and "
            + has_row("int_organ_readings", "variable = 'bilirubin' and hour < -6"),
        "ours is a daily rate of urine": "component = 'renal' and ours > theirs and "
            + has_row("mimic.sofa_hourly", "hour <= 23 and urine_ml_per_day < 500"),
        "theirs lacks a low pressure": "component = 'cardiovascular' and ours = 1 and "
            + has_row("first_day_events", "variable = 'mean_arterial_pressure' and value < 70"),
    }) == [789, 13, 5, 4, 20, 4, 2, 1, 1, 1]  # fmt: skip


def test_norepinephrine_equivalents_match_mimic_code(connection):
    # Theirs has four decimals.
    [counts] = connection.sql("""
        select
            count_if(theirs > 0), count_if(abs(ours - theirs) > 0.0001), count_if(ours is null),
            min(theirs) filter (ours is null) > 1
        from (
            select any_value(norepinephrine_equivalent)
                as ours, coalesce(max(norepinephrine_equivalent_dose), 0) as theirs
            from hours left join their_norepinephrine_equivalent_dose as doses
                on hours.stay_id = doses.stay_id and starttime < ended and endtime > began
            group by hours.stay_id, hour
        )
    """).fetchall()
    # Ours is unknown in the hours of an end-of-bag spike.
    assert counts == (2839, 0, 6, True)


def test_charlson_matches_mimic_code(connection):
    comparison = """
        select charlson_index as ours, charlson_comorbidity_index as theirs
        from mimic.stay_summary left join their_charlson on admission_id = hadm_id
    """
    assert count_by_reason(connection, comparison, {}) == [140]


def test_ventilation_matches_mimic_code(connection):
    comparison = """
        select
            hours.stay_id, began, ended,
            any_value(if(respiratory_support in ('invasive', 'non_invasive'),
            respiratory_support, null)) as ours,
            min(case ventilation_status when 'InvasiveVent' then 'invasive'
                when 'NonInvasiveVent' then 'non_invasive' end)
                as theirs
        from hours left join their_ventilation as spans
            on hours.stay_id = spans.stay_id and starttime < ended and endtime > began
        group by all
    """

    def was_charted(condition, hours=8):
        return f"""exists (
            from int_stay_events as events
            where events.stay_id = compared.stay_id and measured_at < ended
                and measured_at > began - interval {hours} hour and {condition}
        )"""

    assert count_by_reason(connection, comparison, {
        "a tracheostomy on a ventilator": "ours = 'invasive' and "
            + was_charted("charted_text like 'Tracheostomy%'"),
        "theirs runs on after a plain device or an extubation": "ours is null and "
            + was_charted("variable in ('extubation', 'oxygen_device') "
                "and coalesce(charted_text, '') not like '%tube%'"),
        "theirs bridges a gap of over 8 hours": "ours is null and not "
            + was_charted("variable like 'ventilator%'", 7),
        "theirs skips Hamilton's mode SPONT": "ours = 'invasive' and "
            + was_charted("charted_text = 'SPONT'"),
        "ours outlasts the last entry": """theirs is null and exists (
            from their_ventilation where stay_id = compared.stay_id and ventilation_status like '%Vent'
                and endtime between began - interval 8 hour and began
        )""",
        "ours counts a mask or its mode": "ours = 'non_invasive' and "
            + was_charted("regexp_matches(charted_text, '(?i)pap mask|niv|spontaneous|timed')"),
        "ours counts settings, or a lone entry": "ours is not null and "
            + was_charted("(variable like 'ventilator%' or charted_text = 'Endotracheal tube')"),
        "ours follows a recorded procedure": is_in_procedure("%ventilation_procedure"),
    }) == [11700, 14, 50, 1, 473, 49, 69, 30, 6]  # fmt: skip


def test_renal_replacement_matches_mimic_code(connection):
    comparison = """
        select hours.stay_id, any_value(is_on_renal_replacement) as ours, count(charttime) > 0
            as theirs, began, ended
        from hours left join their_rrt as entries
            on hours.stay_id = entries.stay_id and dialysis_active = 1 and charttime >= began
                and charttime < ended
        group by all
    """
    assert count_by_reason(connection, comparison, {
        "ours lasts 4 hours from an entry": """ours and exists (
            from their_rrt where stay_id = compared.stay_id and dialysis_active = 1
                and charttime between began - interval 4 hour and began
        )""",
        "theirs lists our entry as inactive": """ours and exists (
            from their_rrt inner join int_stay_events using (stay_id)
            where stay_id = compared.stay_id and variable = 'renal_replacement_setting'
                and measured_at = charttime
                and charttime between began - interval 4 hour and ended
        )""",
        "theirs has no machine setting above 0": """theirs and not exists (
            from int_stay_events where stay_id = compared.stay_id
                and variable = 'renal_replacement_setting'
                and value <> 0 and measured_at between began - interval 4 hour and ended
        )""",
        "ours lasts until a procedure's end": "ours and " + is_in_procedure("renal_replacement_procedure"),
    }) == [12234, 106, 16, 1, 35]  # fmt: skip


def test_kdigo_by_creatinine_matches_mimic_code(connection):
    comparison = """
        select
            stay_id, any_value(kdigo_creatinine_stage) as ours, max(aki_stage_creat) as theirs,
            bool_or(round(creat - creat_low_past_48hr, 6) = 0.3
                or round(creat / creat_low_past_7day, 6) in (1.5, 3))
                as is_on_a_boundary
        from hours inner join their_kdigo_stages using (stay_id)
        where creat is not null and charttime >= began and charttime < ended
        group by stay_id, hour
    """
    assert count_by_reason(
        connection,
        comparison,
        {
            "theirs misses a boundary by rounding": "ours > theirs and is_on_a_boundary",
            "ours stages nobody on chronic dialysis": IS_UNSTAGED,
        },
    ) == [895, 13, 14]


def test_kdigo_by_urine_matches_mimic_code(connection):
    comparison = """
        select
            stay_id, hour, began, any_value(kdigo_urine_stage)
                as ours, arg_max(aki_stage_uo, charttime) as theirs
        from hours inner join their_kdigo_stages using (stay_id)
        where aki_stage_uo is not null and charttime >= began and charttime < ended
        group by all
    """
    assert count_by_reason(connection, comparison, {
        "ours stages nobody on chronic dialysis": IS_UNSTAGED,
        "ours excludes bladder irrigation and counted voids": """exists (
            from int_urine_hours where stay_id = compared.stay_id and is_irrigated
                and hour between compared.hour - 47 and compared.hour
        )""",
        "ours has not yet covered the hours": """coalesce(ours, 0) <= theirs and (
            select coalesce(sum(covered_seconds), 0) < 3600 * [6, 6, 12, 24][theirs + 1]
            from int_urine_hours where stay_id = compared.stay_id and hour <= compared.hour
        )""",
        "theirs divides by a later weight": """exists (
            from int_stay_events inner join mimic.stays using (stay_id)
            where stay_id = compared.stay_id and variable = 'weight' and hour <= compared.hour
                and abs(value - weight_kg) > 0.5
        )""",
        "ours has urine from the theatre": """exists (
            from int_events inner join mimic.stays using (patient_id)
            where stay_id = compared.stay_id and code in ('226627', '226631')
                and measured_at between began - interval 24 hour and began + interval 1 hour
        )""",
        "theirs takes in the output at the window's far edge": """exists (
            from int_urine_hours where stay_id = compared.stay_id and compared.hour - hour in (6, 12, 24)
        )""",
        "the outputs do not fill the window evenly": """exists (
            select span from int_urine_hours cross join (values (6), (12), (24)) as spans (span)
            where stay_id = compared.stay_id and hour between compared.hour - span + 1 and compared.hour
            group by span having sum(covered_seconds) <> span * 3600
        )""",
    }) == [5945, 4, 101, 90, 295, 26, 44, 1]  # fmt: skip
