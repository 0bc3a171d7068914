-- One row per prescription, eMAR entry, or antibiotic dose charted in MetaVision.
-- An eMAR entry takes its prescription's route. Those of the emergency department have none.
-- Most of MIMIC-IV's patients were never in an ICU, and are left out.
with icu_patients as (
    select distinct subject_id from {{ source('mimic4', 'icustays') }}
),

prescribed as (
    select prescriptions.*
    from {{ source('mimic4', 'prescriptions') }} as prescriptions
    inner join icu_patients on prescriptions.subject_id = icu_patients.subject_id
),

routes as (
    select
        pharmacy_id,
        min(route) as route
    from prescribed
    group by pharmacy_id
)

select
    subject_id as patient_number,
    hadm_id as admission_number,
    drug,
    route,
    starttime as started_at,
    stoptime as ended_at,
    true as is_timed,
    false as is_administration,
    cast(null as string) as event_name,
    false as is_void
from prescribed

union all

select
    emar.subject_id as patient_number,
    emar.hadm_id as admission_number,
    emar.medication as drug,
    routes.route,
    emar.charttime as started_at,
    emar.charttime as ended_at,
    true as is_timed,
    true as is_administration,
    emar.event_txt as event_name,
    false as is_void
from {{ source('mimic4', 'emar') }} as emar
inner join icu_patients on emar.subject_id = icu_patients.subject_id
left join routes on emar.pharmacy_id = routes.pharmacy_id

union all

{{ select_metavision_doses('mimic4', source('mimic4', 'inputevents')) }}
