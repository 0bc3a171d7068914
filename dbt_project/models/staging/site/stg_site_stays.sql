-- One row per ICU stay, with those that continue it. With no admission id, a stay is its own admission.
-- That nobody died is known only if the extract records any deaths. A death may be recorded some hours after discharge.
with ends as (
    select
        first_stay_id,
        max(icu_out_at) as icu_out_at,
        {{ latest_value('is_open', 'icu_in_at') }} as is_open,
        max(hospital_out_at) as hospital_out_at,
        max(died_at) as died_at,
        max(is_death_unknown) as is_death_unknown,
        max(followed_until) as followed_until
    from {{ ref('stg_site_stay_rows') }}
    group by first_stay_id
),

stays as (
    select
        firsts.stay_id,
        firsts.patient_id,
        firsts.patient_number,
        firsts.admission_id,
        firsts.hospital,
        firsts.unit,
        firsts.sex,
        firsts.age_years,
        firsts.icu_in_at,
        firsts.hospital_in_at,
        ends.*,
        cast(row_number() over (order by firsts.stay_id) as bigint) as stay_number,
        case
            when regexp_extract(lower(firsts.unit), 'micu|ccu|medic', 0) <> '' then true
            when regexp_extract(lower(firsts.unit), 'sicu|surg', 0) <> '' then false
        end as is_medical_icu,
        count(ends.died_at) over () > 0 and not ends.is_death_unknown as has_deaths,
        ends.died_at <= greatest(ends.hospital_out_at, ends.icu_out_at) + interval '6' hour
        or cast(ends.died_at as date) <= cast(ends.hospital_out_at as date) as is_death_by_discharge
    from {{ ref('stg_site_stay_rows') }} as firsts
    inner join ends on firsts.stay_id = ends.first_stay_id
)

select
    stay_number,
    patient_number,
    min(stay_number) over (partition by patient_id, coalesce(admission_id, 'stay ' || stay_id)) as admission_number,
    stay_id,
    patient_id,
    admission_id,
    coalesce(hospital, 'unknown') as hospital,
    cast(0 as bigint) as stay_order,
    icu_in_at,
    icu_out_at,
    cast(null as string) as charting_system,
    false as is_carevue,
    unit as care_unit,
    is_medical_icu,
    not is_medical_icu as is_surgical_icu,
    cast(null as string) as service,
    cast(null as boolean) as is_surgical_service,
    age_years,
    false as is_age_masked,
    {{ is_male('sex') }} as is_male,
    cast(null as string) as ethnicity,
    cast(null as string) as admission_type,
    hospital_in_at,
    hospital_out_at,
    case
        when is_death_by_discharge then true
        when has_deaths and hospital_out_at is not null then false
    end as died_in_hospital,
    case when coalesce(is_death_by_discharge, true) then died_at end as died_at,
    died_at as registered_death_at,
    greatest(followed_until, case when has_deaths then greatest(hospital_out_at, icu_out_at) end) as followed_until,
    false as is_step_down,
    is_open
from stays
