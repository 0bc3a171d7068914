-- One row per row of `medications`, with its times resolved.
-- An end that is a placeholder, or over a year after the start, is unknown. No medication extends past its hospital admission.
-- A timed start with a date for an end runs to the end of that day. So does one that ends at the midnight before it.
{{ config(materialized='recorded_table', meta={'only_for': 'site'}) }}

with medications as (
    select
        patients.patient_number,
        patients.is_other_form,
        patients.is_other_patient,
        medications.drug,
        medications.route,
        medications.rate,
        medications.rate_unit,
        medications.rate_text,
        {{ is_date_only('medications.started_at', 'medications.drug is null') }} = false as is_timed,
        {{ null_if_placeholder('medications.started_at') }} as started_at,
        {{ local_date('medications.started_at') }} as start_date,
        {{ null_if_placeholder('medications.ended_at') }} as ended_at,
        {{ local_date('medications.ended_at') }} as end_date,
        {{ local_day_start('medications.ended_at', 'medications.started_at_offset_minutes') }} as end_day_start,
        {{ is_date_only('medications.ended_at', 'medications.drug is null') }}
        or ({{ is_local_midnight('medications.ended_at') }} and medications.ended_at < medications.started_at) as is_end_date_only,
        medications.ended_at is not null and not coalesce(
            {{ null_if_placeholder('medications.ended_at') }} <= {{ null_if_placeholder('medications.started_at') }} + interval '365' day, false
        ) as is_end_unknown,
        row_number() over (
            partition by
                patients.patient_number, medications.started_at, medications.ended_at, medications.drug, medications.route,
                medications.rate_text, medications.rate_unit
            order by medications.patient_id nulls last
        ) > 1 and patients.patient_number is not null as is_repeated
    from {{ source('site', 'medications') }} as medications
    inner join {{ ref('stg_site_patients') }} as patients on medications.patient_id = patients.patient_id
),

discharges as (
    select start_times.patient_number, start_times.started_at, min(stays.hospital_out_at) as hospital_out_at
    from (select distinct patient_number, started_at from medications where ended_at is not null) as start_times
    inner join {{ ref('stg_site_stay_rows') }} as stays
        on start_times.patient_number = stays.patient_number and start_times.started_at < stays.hospital_out_at
    group by start_times.patient_number, start_times.started_at
),

resolved as (
    select
        *,
        case
            when is_end_unknown then null
            when not is_timed then coalesce(end_date, ended_at)
            when is_end_date_only then end_day_start + interval '24' hour
            else ended_at
        end as recorded_end_at
    from medications
)

select
    resolved.patient_number,
    resolved.is_other_form,
    resolved.is_other_patient,
    resolved.is_repeated,
    resolved.drug,
    resolved.route,
    resolved.rate,
    resolved.rate_unit,
    resolved.rate is not null or resolved.rate_unit is not null or resolved.rate_text is not null as has_rate,
    coalesce(resolved.is_timed, true) as is_timed,
    case when resolved.is_timed then resolved.started_at else resolved.start_date end as started_at,
    -- A date for a discharge would truncate its last day.
    case
        when resolved.recorded_end_at > discharges.hospital_out_at + interval '24' hour then discharges.hospital_out_at
        else resolved.recorded_end_at
    end as ended_at,
    resolved.is_end_unknown,
    coalesce(not resolved.is_timed or resolved.is_end_date_only, false) as has_date_only
from resolved
left join discharges on resolved.patient_number = discharges.patient_number and resolved.started_at = discharges.started_at
