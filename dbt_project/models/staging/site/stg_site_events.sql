-- One row per value, of ICU patients and of unidentified ones. Blood gases are arterial.
-- A pressure of 70/40 gives both pressures and, where none is charted at that time, their mean.
-- A correction from later values is a revision that is never known in the stay, so labels see it and features do not.
-- It is a table because some 25 models scan the events, and each would otherwise parse the values again.
{{ config(materialized='recorded_table', meta={'only_for': 'site'}) }}

with site_values as (
    select * from {{ ref('stg_site_values') }}
    where not is_other_patient
),

pressures as (
    select
        paired.patient_number,
        paired.measured_at,
        paired.known_at,
        case
            when parts.variable = 'systolic_pressure' then paired.number
            when parts.variable = 'diastolic_pressure' then paired.diastolic
            else (paired.number + 2 * paired.diastolic) / 3
        end as number,
        parts.variable,
        paired.known_unit
    from site_values as paired
    cross join (values ('systolic_pressure'), ('diastolic_pressure'), ('mean_arterial_pressure')) as parts (variable)
    where
        paired.diastolic is not null
        and not exists (
            select 1 from site_values as charted
            where
                charted.variable = 'mean_arterial_pressure'
                and charted.diastolic is null
                and parts.variable = charted.variable
                and paired.patient_number = charted.patient_number
                and paired.measured_at = charted.measured_at
        )
),

checked as (
    select * from {{ ref('stg_site_checked_values') }}
    where coalesce(action <> 'dropped', true)
),

{% set end_of_time = "timestamp '9999-12-31'" %}
events as (
    select code, variable, known_unit, patient_number, measured_at, known_at, number, value, cast(null as timestamp) as superseded_at
    from site_values
    where diastolic is null and (patient_number is null or variable is null or variable not in ({{ list_checked_variables() }}))
    union all
    select variable as code, variable, known_unit, patient_number, measured_at, known_at, number, null as value, null as superseded_at
    from pressures
    union all
    select
        code,
        variable,
        known_unit,
        patient_number,
        measured_at,
        case when number_as_charted is null then known_at else {{ end_of_time }} end as known_at,
        number,
        -- Without its sign, a limit such as >50 is not read from the text again.
        case when action = 'unresolved' then regexp_extract(value, '[0-9].*', 0) else value end as value,
        null as superseded_at
    from checked
    union all
    select code, variable, known_unit, patient_number, measured_at, known_at, number_as_charted as number, value, {{ end_of_time }} as superseded_at
    from checked
    where number_as_charted is not null
)

select
    variable || coalesce(' in ' || known_unit, '') as code,
    patient_number,
    measured_at,
    known_at,
    cast(null as bigint) as sample_id,
    number as charted_number,
    case when variable is null then events.code else value end as charted_text,
    false as is_void,
    superseded_at
from events

union all

select
    'specimen_type' as code,
    patient_number,
    measured_at,
    known_at,
    cast(null as bigint) as sample_id,
    cast(null as double) as charted_number,
    'arterial' as charted_text,
    false as is_void,
    cast(null as timestamp) as superseded_at
from site_values
where variable in ('pao2', 'paco2', 'sao2')
