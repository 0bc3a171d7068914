-- One row per interval in which a drug ran at one rate.
select
    source,
    code,
    patient_number + key_offset as patient_key,
    started_at,
    ended_at,
    known_at,
    rate,
    rate_unit,
    amount,
    order_weight_kg,
    is_void
from {{ union_sources('infusions') }} as staged
