-- One row per ICU stay: the patient's death, or NULL where other records contradict it.
-- In order of precedence: the admission's own death, one in another admission, the death register's.
-- A hospital death with no time of day is at discharge, or at the end of its date if that is earlier.
-- A death is contradicted if the patient is admitted to an ICU, or discharged alive, more than a day after it.
with stays as (
    select
        stays.*,
        recorded.registered_death_at,
        recorded.followed_until,
        coalesce(stays.hospital_out_at, stays.icu_out_at) as discharged_at,
        max(greatest(stays.icu_in_at, case when not stays.died_in_hospital then stays.hospital_out_at end))
            over (partition by stays.patient_key) as last_alive_at
    from {{ ref('int_stays') }} as stays
    inner join {{ ref('core_stays') }} as recorded on stays.stay_key = recorded.stay_key
),

hospital_deaths as (
    select
        *,
        case
            when not died_in_hospital then null
            when timed_death_at is not null then timed_death_at
            when cast(discharged_at as date) = cast(died_at as date) or hospital_out_at < died_at then discharged_at
            when died_at is not null and hospital_out_at is not null then died_at + interval '86399' second
            when died_at is not null then died_at
            when died_in_hospital then hospital_out_at
        end as hospital_death_at
    from stays
),

patient_deaths as (
    select
        *,
        coalesce(
            hospital_death_at,
            min(hospital_death_at) over patients,
            min(died_at) over patients,
            min(registered_death_at) over patients
        ) as death_at
    from hospital_deaths
    window patients as (partition by patient_key)
),

validated_deaths as (
    select
        *,
        coalesce(last_alive_at >= death_at + interval '24' hour, false) as is_contradicted
    from patient_deaths
)

select
    stay_key,
    is_contradicted,
    case when not is_contradicted then death_at end as death_at,
    case when not is_contradicted then hospital_death_at end as hospital_death_at,
    case when not (is_contradicted and died_in_hospital) then died_in_hospital end as died_in_hospital,
    case when not is_contradicted then followed_until end as followed_until,
    -- With no ICU discharge on record, only a death in hospital within a day of the chart's end ends the stay.
    case
        when not is_open then icu_out_at
        when not is_contradicted and hospital_death_at <= icu_out_at + interval '24' hour then greatest(icu_in_at, hospital_death_at)
    end as icu_out_at
from validated_deaths
