-- One row per volume that went in or came out.
select
    source,
    code,
    patient_number + key_offset as patient_key,
    started_at,
    ended_at,
    volume_ml,
    is_intake
from {{ union_sources('fluids') }} as staged
