-- One row per gap: a record type that a hospital, a unit or a period does not supply. A NULL care_unit or time means any.
-- Each is a significance test, whose trials are the stays that are expected to have the record.
--   month     The rate is below half the rate of the other months (p < 0.001 for all months together).
--   run       More consecutive stays lack it than chance explains (p < 0.001 for all runs together). The gap lasts from
--             the record before to the record after, so it need not start with a month, and small months are pooled.
--   unit      Outside such periods, it is below a quarter of the type's lowest rate, since case mix differs, and below the
--             rate of the other units (p < 0.005).
--   hospital  In the remaining stays, it is below the type's lowest rate, and far enough below its usual one (p < 0.001).
with expected as (
    select * from {{ ref('int_expected_records') }}
),

-- Each stay counts in its unit, and again in its whole hospital.
timelines as (
    select
        expected.source,
        expected.hospital,
        case when scopes.is_unit then expected.care_unit end as care_unit,
        expected.record_type,
        expected.month_start,
        expected.icu_in_at,
        md5(cast(expected.stay_key as string)) as stay_hash,
        expected.is_recorded,
        expected.observed_at
    from expected
    cross join (values (false), (true)) as scopes (is_unit)
    where expected.month_start is not null and expected.is_recorded is not null
),

months as (
    select
        *,
        count(*) over timeline as month_count,
        {{ smoothed_rate('(sum(recorded_count) over timeline) - recorded_count', '(sum(stay_count) over timeline) - stay_count') }} as other_rate
    from (
        select source, hospital, care_unit, record_type, month_start, count(*) as stay_count, count(case when is_recorded then 1 end) as recorded_count
        from timelines
        group by source, hospital, care_unit, record_type, month_start
    ) as counts
    window timeline as (partition by source, hospital, care_unit, record_type)
),

-- Stays are ordered by admission. A hash breaks ties, since ids often correlate with the type of patient.
{% set partition = 'partition by source, hospital, care_unit, record_type' %}
with_adjacent_records as (
    select
        *,
        count(*) over timeline as timeline_stay_count,
        count(case when is_recorded then 1 end) over timeline as timeline_recorded_count,
        count(case when is_recorded then 1 end) over forwards as run_number,
        {{ last_non_null('case when is_recorded then observed_at end', 'forwards') }} as previous_at,
        {{ last_non_null('case when is_recorded then observed_at end', 'backwards') }} as next_at
    from timelines
    window
        timeline as ({{ partition }}),
        forwards as ({{ partition }} order by icu_in_at nulls last, stay_hash nulls last rows unbounded preceding),
        backwards as ({{ partition }} order by icu_in_at desc nulls last, stay_hash desc nulls last rows unbounded preceding)
),

runs as (
    select
        source,
        hospital,
        care_unit,
        record_type,
        case when previous_at is not null then least(previous_at, min(icu_in_at)) end as started_at,
        case when next_at is not null then greatest(next_at, max(observed_at)) end as ended_at,
        count(*) as stay_count,
        timeline_stay_count,
        timeline_recorded_count
    from with_adjacent_records
    where not is_recorded and timeline_recorded_count > 0
    group by source, hospital, care_unit, record_type, run_number, previous_at, next_at, timeline_stay_count, timeline_recorded_count
),

periods as (
    select source, hospital, care_unit, record_type, 'month' as test_name, month_start as started_at, month_start + interval '1' month as ended_at
    from months
    where
        month_count > 1
        and recorded_count < other_rate / 2 * stay_count
        and {{ shortfall_log_likelihood('recorded_count', 'stay_count', 'other_rate') }} > ln(1000 * month_count)
    union all
    select source, hospital, care_unit, record_type, 'run' as test_name, started_at, ended_at
    from runs
    where
        stay_count >= 3
        and {{ run_log_likelihood('stay_count', 'timeline_stay_count - timeline_recorded_count', 'timeline_stay_count') }}
        > ln(1000 * (timeline_recorded_count + 1))
),

unit_counts as (
    select
        source,
        hospital,
        care_unit,
        record_type,
        count(is_recorded) as stay_count,
        count(case when is_recorded then 1 end) as recorded_count,
        count(*) - count(is_recorded) as outside_count
    from expected
    where not exists (
        select 1 from periods
        where
            expected.source = periods.source
            and expected.hospital = periods.hospital
            and expected.record_type = periods.record_type
            and coalesce(expected.care_unit = periods.care_unit, true)
            and coalesce(expected.observed_at >= periods.started_at, true)
            and coalesce(expected.observed_at <= periods.ended_at, true)
    )
    group by source, hospital, care_unit, record_type
),

{% set other_rate = 'least(usual_rate, ' ~ smoothed_rate('other_recorded_count', 'other_stay_count') ~ ')' %}
units as (
    select
        *,
        other_recorded_count > 0
        and recorded_count < lowest_rate / 4 * stay_count
        and {{ shortfall_log_likelihood('recorded_count', 'stay_count', other_rate) }} > ln(200) as is_gap
    from (
        select
            unit_counts.*,
            types.usual_rate,
            types.lowest_rate,
            types.fewest_stays,
            (sum(unit_counts.stay_count) over hospitals) - unit_counts.stay_count as other_stay_count,
            (sum(unit_counts.recorded_count) over hospitals) - unit_counts.recorded_count as other_recorded_count
        from unit_counts
        inner join {{ source('dictionary', 'record_types') }} as types on unit_counts.record_type = types.record_type
        window hospitals as (partition by unit_counts.source, unit_counts.hospital, unit_counts.record_type)
    ) as with_other_units
)

select source, hospital, care_unit, record_type, test_name, started_at, ended_at from periods

union all

select source, hospital, care_unit, record_type, 'unit' as test_name, null as started_at, null as ended_at from units
where is_gap

union all

select source, hospital, null as care_unit, record_type, 'hospital' as test_name, null as started_at, null as ended_at
from units
where not is_gap
group by source, hospital, record_type, usual_rate, lowest_rate, fewest_stays
having
    sum(stay_count + outside_count) >= fewest_stays
    and sum(recorded_count + outside_count) < lowest_rate * sum(stay_count + outside_count)
    and {{ shortfall_log_likelihood('sum(recorded_count + outside_count)', 'sum(stay_count + outside_count)', 'usual_rate') }} > ln(1000)
