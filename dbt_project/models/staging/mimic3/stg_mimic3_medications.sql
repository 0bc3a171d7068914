-- One row per prescription, or per antibiotic dose charted in MetaVision. Prescriptions have dates only.
select
    subject_id as patient_number,
    hadm_id as admission_number,
    drug,
    route,
    startdate as started_at,
    enddate as ended_at,
    false as is_timed,
    false as is_administration,
    cast(null as string) as event_name,
    false as is_void
from {{ source('mimic3', 'prescriptions') }}

union all

{{ select_metavision_doses('mimic3', source('mimic3', 'inputevents_mv')) }}
