-- One row per row of `stays`, with its times resolved. A stay that begins within an hour of the end of the one before
-- continues it, and `first_stay_id` names the first of them. If either of those two times is a date alone, the rows may be
-- a transfer or a readmission: they stay apart, and the earlier one is open, so that it cannot be a control.
-- A date alone, or local midnight, means that day, and the vital signs give the time within it.
-- With no discharge the stay is open, and runs to its last vital sign before the next stay, hospital discharge or death.
-- A date of death is given as its midnight, as the core expects, so a death at the stroke of midnight UTC moves by a second.
{{ config(materialized='recorded_table', meta={'only_for': 'site'}) }}

{% set offset = 'stays.icu_in_at_offset_minutes' %}

with stays as (
    select
        stays.stay_id,
        stays.patient_id,
        patients.patient_number,
        stays.admission_id,
        stays.hospital,
        stays.unit,
        stays.sex,
        case when stays.age_years between 0 and 120 then stays.age_years end as age_years,
        {%- for column in ['icu_in_at', 'icu_out_at', 'hospital_in_at', 'hospital_out_at'] %}
        {{ is_local_midnight('stays.' ~ column) }} as {{ column }}_is_midnight,
        case
            when {{ is_local_midnight('stays.' ~ column) }} then {{ local_day_start('stays.' ~ column, offset) }}
            else {{ null_if_placeholder('stays.' ~ column) }}
        end as {{ column }},
        {%- endfor %}
        stays.icu_out_at_is_timed,
        {{ is_date_only('stays.icu_out_at', 'stays.hospital') }} as is_discharge_date_only,
        case
            when {{ is_local_midnight('stays.died_at') }} then {{ local_date('stays.died_at') }}
            when stays.died_at = {{ start_of_day('stays.died_at') }} then {{ null_if_placeholder('stays.died_at') }} + interval '1' second
            else {{ null_if_placeholder('stays.died_at') }}
        end as died_at,
        -- Where no cell is empty, a placeholder is how the export says that there was no death.
        stays.died_at is not null
        and {{ null_if_placeholder('stays.died_at') }} is null
        and count(stays.died_at) over () < count(*) over () as is_death_unknown,
        {{ null_if_placeholder('stays.followed_until') }} as followed_until
    from {{ source('site', 'stays') }} as stays
    inner join {{ ref('stg_site_patients') }} as patients on stays.patient_id = patients.patient_id
),

bounded as (
    select
        *,
        least(
            lead(icu_in_at) over (partition by patient_number order by icu_in_at nulls last, stay_id),
            case when hospital_out_at_is_midnight then hospital_out_at + interval '24' hour else hospital_out_at end,
            case when icu_out_at_is_midnight then icu_out_at + interval '24' hour end,
            timestamp '9999-01-01'
        ) as latest_end_at
    from stays
),

charts as (
    select
        bounded.stay_id,
        min(events.measured_at) as first_at,
        max(events.measured_at) as last_at
    from bounded
    inner join {{ ref('stg_site_patients') }} as patients on bounded.patient_number = patients.patient_number
    inner join {{ source('site', 'events') }} as events on patients.patient_id = events.patient_id
    where
        (bounded.icu_in_at_is_midnight or coalesce(bounded.icu_out_at_is_midnight, true))
        and events.variable in ('heart_rate', 'spo2', 'respiratory_rate', 'systolic_pressure', 'mean_arterial_pressure')
        and {{ null_if_placeholder('events.measured_at') }} >= bounded.icu_in_at
        and events.measured_at < bounded.latest_end_at
    group by bounded.stay_id
),

timed as (
    select
        bounded.*,
        case
            when
                bounded.icu_in_at_is_midnight
                and charts.first_at between bounded.icu_in_at + interval '2' hour and bounded.icu_in_at + interval '24' hour
                then charts.first_at
            else bounded.icu_in_at
        end as started_at,
        case
            when bounded.icu_out_at is null or (bounded.icu_out_at_is_midnight and charts.last_at > bounded.icu_out_at)
                then least(coalesce(charts.last_at + interval '30' minute, bounded.icu_in_at), bounded.latest_end_at)
            when not bounded.icu_out_at_is_timed then least(bounded.icu_out_at + interval '1' hour, bounded.latest_end_at)
            else bounded.icu_out_at
        end as ended_at
    from bounded
    left join charts on bounded.stay_id = charts.stay_id
),

adjacent as (
    select
        *,
        coalesce(lead(started_at) over patient_stays <= ended_at + interval '{{ get_max_transfer_gap_hours() }}' hour, false) as has_adjacent_stay,
        -- A transfer at the stroke of midnight has a recorded time on both sides.
        coalesce(
            icu_out_at is not null
            and (is_discharge_date_only or lead(icu_in_at) over patient_stays <> icu_out_at)
            and (icu_out_at_is_midnight or lead(icu_in_at_is_midnight) over patient_stays),
            false
        ) as is_gap_estimated
    from timed
    window patient_stays as (partition by patient_number order by started_at nulls last, stay_id)
),

linked as (
    select
        *,
        case when not coalesce(lag(has_adjacent_stay and not is_gap_estimated) over patient_stays, false) then stay_id end as new_stay_id
    from adjacent
    window patient_stays as (partition by patient_number order by started_at nulls last, stay_id)
)

select
    stay_id,
    {{ last_non_null('new_stay_id', 'preceding_stays') }} as first_stay_id,
    patient_id,
    patient_number,
    admission_id,
    hospital,
    unit,
    sex,
    age_years,
    started_at as icu_in_at,
    ended_at as icu_out_at,
    icu_out_at is null or (has_adjacent_stay and is_gap_estimated) as is_open,
    coalesce(started_at <> icu_in_at or ended_at <> icu_out_at, false) as is_time_from_chart,
    hospital_in_at,
    case when hospital_out_at_is_midnight and ended_at < hospital_out_at + interval '24' hour then greatest(hospital_out_at, ended_at) else hospital_out_at end as hospital_out_at,
    died_at,
    is_death_unknown,
    followed_until
from linked
window preceding_stays as (partition by patient_number order by started_at nulls last, stay_id rows between unbounded preceding and current row)
