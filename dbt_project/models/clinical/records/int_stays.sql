-- One row per ICU stay. It ends at ICU discharge, or at a death with a time of day if that is earlier.
-- A missing ICU discharge is taken to be the hospital discharge, and a death at midnight to be a date with no time.
with stays as (
    select
        *,
        coalesce(icu_out_at, hospital_out_at) as discharged_at,
        nullif(died_at, {{ start_of_day('died_at') }}) as timed_death_at
    from {{ ref('core_stays') }}
),

with_end as (
    select
        *,
        greatest(icu_in_at, least(discharged_at, timed_death_at)) as ended_at
    from stays
)

select
    source,
    stay_key,
    patient_key,
    admission_key,
    icu_in_at,
    greatest(icu_in_at, discharged_at) as icu_out_at,
    ended_at,
    timed_death_at,
    coalesce(icu_out_at < icu_in_at, icu_out_at is null) as is_discharge_assumed,
    coalesce(least(discharged_at, timed_death_at) < icu_in_at, false) as ends_before_it_begins,
    greatest(cast(ceil({{ hours_between('icu_in_at', 'ended_at') }}) as integer) - 1, 0) as last_hour,
    is_medical_icu,
    is_surgical_icu,
    age_years,
    is_age_masked,
    is_male,
    hospital_in_at,
    hospital_out_at,
    died_in_hospital,
    died_at,
    is_step_down,
    is_open
from with_end
