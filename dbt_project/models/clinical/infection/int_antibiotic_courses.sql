-- One row per course of a systemic antibiotic: its first dose, with none of that drug in the 48 hours before.
-- A prescription starts at its first administration, if one is charted within 24 hours of its own start.
-- The next day counts too if the patient spent its whole date in the ICU, where no dose goes uncharted.
-- `treatment_hours` runs from that dose until antibiotics of any kind pause for more than a day.
-- `first_day_doses` counts the distinct times in its first 24 hours at which a dose or an order of any antibiotic starts.
-- Treatment `is_censored` if it was still running when the hospital admission ended, by death, transfer or discharge alike:
-- an order lasted into its last 6 hours, or a dose fell in its last 24.
-- `has_infection_diagnosis` says that the course began within 24 hours of an ICU admission for an infection.
-- If no record of a patient's medications is an antibiotic, a note of antibacterial treatment substitutes for an order.
with records as (
    select * from {{ ref('int_antibiotic_records') }}
    where dropped_because is null
),

notes as (
    select patient_key, variable, measured_at from {{ ref('int_events') }}
    where variable in ('admission_infection', 'antibacterial_treatment') and value > 0
),

prescriptions as (
    select
        records.patient_key,
        records.antibiotic,
        records.started_at,
        case when records.is_timed or stays.stay_key is null then 24 else 48 end as max_delay_hours
    from records
    left join {{ ref('int_stays') }} as stays
        on
            records.patient_key = stays.patient_key
            and records.started_at between stays.icu_in_at and stays.ended_at - interval '24' hour
    where not records.is_administration
),

first_administrations as (
    select
        prescriptions.patient_key,
        prescriptions.antibiotic,
        prescriptions.started_at as prescribed_at,
        min(administrations.started_at) as administered_at
    from prescriptions
    inner join records as administrations
        on
            prescriptions.patient_key = administrations.patient_key
            and prescriptions.antibiotic = administrations.antibiotic
            and prescriptions.started_at <= administrations.started_at
            and {{ add_hours('prescriptions.started_at', 'prescriptions.max_delay_hours') }} > administrations.started_at
    where administrations.is_administration
    group by prescriptions.patient_key, prescriptions.antibiotic, prescriptions.started_at
),

doses as (
    select
        records.patient_key,
        records.admission_key,
        records.antibiotic,
        coalesce(first_administrations.administered_at, records.started_at) as started_at,
        greatest(first_administrations.administered_at, records.ended_at) as ended_at,
        records.is_timed or first_administrations.administered_at is not null as is_timed,
        records.is_administration
    from records
    left join first_administrations
        on
            records.patient_key = first_administrations.patient_key
            and records.antibiotic = first_administrations.antibiotic
            and records.started_at = first_administrations.prescribed_at
    union all
    select
        patient_key,
        cast(null as bigint) as admission_key,
        'unnamed antibiotic' as antibiotic,
        measured_at as started_at,
        measured_at as ended_at,
        true as is_timed,
        false as is_administration
    from notes
    where
        variable = 'antibacterial_treatment'
        and exists (select 1 from {{ ref('core_medications') }} as medications where medications.patient_key = notes.patient_key)
        and not exists (select 1 from records where records.patient_key = notes.patient_key)
),

with_course_start as (
    {{ add_run_start('doses', 'patient_key, antibiotic', longest_gap_hours=48, name='course_started_at') }}
),

with_treatment_start as (
    {{ add_run_start('with_course_start', 'patient_key', longest_gap_hours=24, name='treatment_started_at') }}
),

with_treatment_end as (
    select
        *,
        max(ended_at) over (partition by patient_key, treatment_started_at) as treatment_ended_at,
        max(ended_at + case when is_administration then 24 else 6 end * interval '1' hour) over (
            partition by patient_key, treatment_started_at
        ) as running_until,
        count(case when dose_rank = 1 then 1 end) over (
            partition by patient_key order by started_at range between current row and interval '24' hour following
        ) as first_day_doses
    from (
        select *, row_number() over (partition by patient_key, started_at order by antibiotic) as dose_rank
        from with_treatment_start
    ) as numbered
),

record_ends as (
    select distinct patient_key, least(timed_death_at, greatest(hospital_out_at, ended_at)) as ended_at from {{ ref('int_stays') }}
)

select
    doses.patient_key,
    doses.antibiotic,
    doses.started_at,
    min(doses.admission_key) as admission_key,
    max(doses.is_timed) as is_timed,
    max(doses.is_administration) as is_administration,
    max(doses.first_day_doses) as first_day_doses,
    max(doses.treatment_ended_at) as treatment_ended_at,
    -- The last second of a whole day completes it.
    {{ hours_between('doses.started_at', "max(doses.treatment_ended_at) + interval '1' second") }} as treatment_hours,
    count(record_ends.patient_key) > 0 as is_censored,
    count(diagnoses.patient_key) > 0 as has_infection_diagnosis
from with_treatment_end as doses
left join record_ends on doses.patient_key = record_ends.patient_key and record_ends.ended_at between doses.started_at and doses.running_until
left join notes as diagnoses
    on
        doses.patient_key = diagnoses.patient_key
        and diagnoses.variable = 'admission_infection'
        and doses.started_at between diagnoses.measured_at - interval '24' hour and diagnoses.measured_at + interval '24' hour
where doses.started_at = doses.course_started_at
group by doses.patient_key, doses.antibiotic, doses.started_at
