-- One row per ICU stay of every source, as recorded.
{{ config(materialized='recorded_table') }}

select
    source,
    stay_number + stay_offset as stay_key,
    patient_number + key_offset as patient_key,
    admission_number + key_offset as admission_key,
    stay_id,
    patient_id,
    admission_id,
    hospital,
    stay_order,
    icu_in_at,
    icu_out_at,
    charting_system,
    is_carevue,
    care_unit,
    is_medical_icu,
    is_surgical_icu,
    service,
    is_surgical_service,
    age_years,
    is_age_masked,
    is_male,
    ethnicity,
    admission_type,
    hospital_in_at,
    hospital_out_at,
    died_in_hospital,
    died_at,
    registered_death_at,
    followed_until
from {{ from_every_source('stays') }} as staged
