-- One row per ICU stay, with its patient and hospital admission.
select
    icustays.stay_id as stay_number,
    icustays.subject_id as patient_number,
    icustays.hadm_id as admission_number,
    cast(icustays.stay_id as string) as stay_id,
    cast(icustays.subject_id as string) as patient_id,
    cast(icustays.hadm_id as string) as admission_id,
    'MIMIC' as hospital,
    cast(0 as bigint) as stay_order,
    icustays.intime as icu_in_at,
    icustays.outtime as icu_out_at,
    'metavision' as charting_system,
    false as is_carevue,
    icustays.first_careunit as care_unit,
    -- MIMIC-III counts the mixed unit (MICU/SICU) as medical, so it is here too.
    icustays.first_careunit like '%(MICU%' or icustays.first_careunit like '%(CCU)' as is_medical_icu,
    (icustays.first_careunit like '%SICU)' or icustays.first_careunit like '%(CVICU)')
    and icustays.first_careunit not like '%(MICU%' as is_surgical_icu,
    services.service,
    services.is_surgical_service,
    -- Everyone over 89 in the anchor year is given as 91. They get the same age as in MIMIC-III.
    case
        when patients.anchor_age > 89 then 91.4
        else cast(patients.anchor_age + year(icustays.intime) - patients.anchor_year as double)
    end as age_years,
    patients.anchor_age > 89 as is_age_masked,
    {{ is_male('patients.gender') }} as is_male,
    admissions.race as ethnicity,
    admissions.admission_type,
    admissions.admittime as hospital_in_at,
    admissions.dischtime as hospital_out_at,
    admissions.hospital_expire_flag = 1 as died_in_hospital,
    admissions.deathtime as died_at,
    patients.dod as registered_death_at,
    -- Deaths are given until a year after the patient's last discharge.
    case
        when {{ has_death_dates('mimic4') }} then greatest(discharges.last_at, admissions.dischtime) + interval '365' day else admissions.dischtime
    end as followed_until,
    false as is_step_down,
    false as is_open
from {{ source('mimic4', 'icustays') }} as icustays
left join {{ source('mimic4', 'patients') }} as patients on icustays.subject_id = patients.subject_id
left join {{ source('mimic4', 'admissions') }} as admissions on icustays.hadm_id = admissions.hadm_id
left join {{ select_admitting_services(source('mimic4', 'services')) }} as services on icustays.hadm_id = services.hadm_id
left join (
    select subject_id, max(dischtime) as last_at from {{ source('mimic4', 'admissions') }} group by subject_id
) as discharges on icustays.subject_id = discharges.subject_id
