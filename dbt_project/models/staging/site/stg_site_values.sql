-- One row per row of `events`, with the number that it gives: NULL if text follows it that may change its meaning.
-- A flag (45 L, 6.5*), the value's own unit, and a note on a Glasgow Coma Scale (3T, 8 - severe) do not.
-- A pressure of 70/40 has a `diastolic` part. A lab result with no known_at is known an hour after the draw.
with events as (
    select
        events.code,
        events.variable,
        events.known_unit,
        events.value,
        events.number,
        events.measured_at_is_timed,
        events.measured_at_offset_minutes,
        patients.patient_number,
        patients.is_other_form,
        patients.is_other_patient,
        variables.kind,
        variables.lowest < 0 as can_be_negative,
        {{ null_if_placeholder('events.measured_at') }} as measured_at,
        {{ null_if_placeholder('events.known_at') }} as known_at,
        lower(events.value_suffix) as suffix,
        case
            when events.variable in ('systolic_pressure', 'mean_arterial_pressure', 'diastolic_pressure') and events.value_suffix is not null
                then try_cast(regexp_extract(events.value_suffix, '^/ ?([0-9]+)($| )', 1) as double)
        end as diastolic
    from {{ source('site', 'events') }} as events
    inner join {{ ref('stg_site_patients') }} as patients on events.patient_id = patients.patient_id
    left join {{ source('dictionary', 'variables') }} as variables on events.variable = variables.variable
)

select
    code,
    variable,
    known_unit,
    patient_number,
    is_other_form,
    is_other_patient,
    measured_at,
    measured_at_is_timed,
    measured_at_offset_minutes,
    greatest(measured_at, coalesce(known_at, case when kind = 'lab' then measured_at + interval '1' hour end)) as known_at,
    value,
    diastolic,
    suffix is not null as has_suffix,
    case
        when suffix is null or diastolic is not null then number
        -- Some systems write a minus sign after the number.
        when can_be_negative and suffix = '-' then null
        when kind in ('lab', 'vital') and regexp_extract(suffix, '^[(]?(hh?|ll?|hi(gh)?|low?|a|abn|c|crit(ical)?|n|)[ *!#↑↓+-]*[)]?$', 0) <> '' then number
        when regexp_extract(suffix, '^[*!#]+$', 0) <> '' or (variable = 'fio2' and suffix = '%') then number
        when translate(suffix, 'µμ', 'uu') = translate(lower(known_unit), 'µμ', 'uu') then number
        when left(variable, 3) = 'gcs' and regexp_extract(suffix, '^(/ ?15|[-–:=( ]*[a-z])', 0) <> '' then number
    end as number
from events
