-- One row per value or note recorded at a point in time.
select
    source,
    code,
    patient_number + key_offset as patient_key,
    measured_at,
    known_at,
    sample_id,
    charted_number,
    charted_text,
    is_void,
    superseded_at
from {{ union_sources('events') }} as staged
