-- One row per unit stay. The stays of a hospital admission share a timeline, but two admissions share no clock.
-- So a patient's admissions are ordered with a fatal one last, then by year, age and id.
with stays as (
    select
        *,
        case when age like '>%' then 91.4 else try_cast(age as double) end as age_years
    from {{ select_eicu_rows('patient') }} as patient
),

with_admission as (
    select
        *,
        coalesce(max('Expired' in (hospitaldischargestatus, unitdischargestatus)) over admission, false) as is_fatal_admission,
        min(age_years) over admission as admission_age_years,
        max(case when unitdischargestatus = 'Expired' then {{ get_eicu_timestamp('unitdischargeoffset') }} end) over admission as died_in_unit_at
    from stays
    window admission as (partition by timeline_number)
)

select
    patientunitstayid as stay_number,
    timeline_number as patient_number,
    timeline_number as admission_number,
    cast(patientunitstayid as string) as stay_id,
    coalesce(uniquepid, cast(patientunitstayid as string)) as patient_id,
    cast(patienthealthsystemstayid as string) as admission_id,
    coalesce(cast(hospitalid as string), 'unknown') as hospital,
    cast(row_number() over (
        partition by uniquepid
        order by
            is_fatal_admission nulls last, hospitaldischargeyear nulls last, admission_age_years nulls last, patienthealthsystemstayid nulls last,
            admission_minute nulls last, unitvisitnumber nulls last, patientunitstayid nulls last
    ) as bigint) as stay_order,
    {{ get_eicu_timestamp(0) }} as icu_in_at,
    {{ get_eicu_timestamp('unitdischargeoffset') }} as icu_out_at,
    cast(null as string) as charting_system,
    false as is_carevue,
    unittype as care_unit,
    -- As in MIMIC, a mixed unit counts as medical.
    unittype in ('MICU', 'Med-Surg ICU', 'Cardiac ICU', 'CCU-CTICU') as is_medical_icu,
    unittype in ('SICU', 'CSICU', 'CTICU') as is_surgical_icu,
    cast(null as string) as service,
    -- There is no service, but the admission diagnosis names the operation.
    regexp_extract(
        lower(apacheadmissiondx),
        'cabg|valve re|endarterectomy|^graft, |thoracotomy|vascular surgery|open.heart|^aneurysm, (abdominal|thoracic)|^(heart|lung).*transplant',
        0
    ) <> '' as is_surgical_service,
    age_years,
    age like '>%' as is_age_masked,
    {{ is_male('gender') }} as is_male,
    ethnicity,
    unitadmitsource as admission_type,
    {{ get_eicu_timestamp('hospitaladmitoffset') }} as hospital_in_at,
    {{ get_eicu_timestamp('hospitaldischargeoffset') }} as hospital_out_at,
    case when unitdischargestatus = 'Expired' then true else hospitaldischargestatus = 'Expired' end as died_in_hospital,
    case
        when unitdischargestatus = 'Expired' then {{ get_eicu_timestamp('unitdischargeoffset') }}
        when hospitaldischargestatus = 'Expired' then coalesce(died_in_unit_at, {{ get_eicu_timestamp('hospitaldischargeoffset') }})
    end as died_at,
    cast(null as timestamp) as registered_death_at,
    case
        when hospitaldischargestatus is not null then {{ get_eicu_timestamp('greatest(hospitaldischargeoffset, unitdischargeoffset)') }}
        when unitdischargestatus is not null then {{ get_eicu_timestamp('unitdischargeoffset') }}
    end as followed_until,
    coalesce(unitstaytype = 'stepdown/other', false) as is_step_down,
    unitdischargeoffset is null and hospitaldischargeoffset is null as is_open
from with_admission
