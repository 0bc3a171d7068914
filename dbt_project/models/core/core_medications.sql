-- One row per prescription, or entry in a record of administration.
select
    source,
    patient_number + key_offset as patient_key,
    admission_number + key_offset as admission_key,
    drug,
    route,
    started_at,
    ended_at,
    is_timed,
    is_administration,
    event_name,
    is_void
from {{ union_sources('medications') }} as staged
