-- One row per ICU stay, with its patient and hospital admission.
{% set age_years = hours_between('patients.dob', 'icustays.intime') ~ ' / (24 * 365.2425)' %}

select
    icustays.icustay_id as stay_number,
    icustays.subject_id as patient_number,
    icustays.hadm_id as admission_number,
    cast(icustays.icustay_id as string) as stay_id,
    cast(icustays.subject_id as string) as patient_id,
    cast(icustays.hadm_id as string) as admission_id,
    'MIMIC' as hospital,
    cast(0 as bigint) as stay_order,
    icustays.intime as icu_in_at,
    icustays.outtime as icu_out_at,
    lower(icustays.dbsource) as charting_system,
    coalesce(lower(icustays.dbsource), '') <> 'metavision' as is_carevue,
    icustays.first_careunit as care_unit,
    icustays.first_careunit in ('MICU', 'CCU') as is_medical_icu,
    icustays.first_careunit in ('SICU', 'TSICU', 'CSRU') as is_surgical_icu,
    services.service,
    services.is_surgical_service,
    -- Patients over 89 are given a birth date 300 years back. Their true median age is 91.4.
    case when {{ age_years }} > 150 then 91.4 else {{ age_years }} end as age_years,
    {{ age_years }} > 150 as is_age_masked,
    {{ is_male('patients.gender') }} as is_male,
    admissions.ethnicity,
    admissions.admission_type,
    admissions.admittime as hospital_in_at,
    admissions.dischtime as hospital_out_at,
    admissions.hospital_expire_flag = 1 as died_in_hospital,
    admissions.deathtime as died_at,
    patients.dod as registered_death_at,
    -- The register of deaths was read at least 4 years after CareVue's last stay, and 90 days after MetaVision's.
    admissions.dischtime + interval '1' day * case
        when not {{ has_death_dates('mimic3') }} then 0
        when lower(icustays.dbsource) = 'carevue' then 4 * 365
        else 90
    end as followed_until,
    false as is_step_down,
    false as is_open
from {{ source('mimic3', 'icustays') }} as icustays
left join {{ source('mimic3', 'patients') }} as patients on icustays.subject_id = patients.subject_id
left join {{ source('mimic3', 'admissions') }} as admissions on icustays.hadm_id = admissions.hadm_id
left join {{ select_admitting_services(source('mimic3', 'services')) }} as services on icustays.hadm_id = services.hadm_id
