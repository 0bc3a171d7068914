-- One row per microbiology result.
select
    source,
    patient_number + key_offset as patient_key,
    taken_at,
    is_timed,
    specimen,
    test_name,
    organism,
    is_culture,
    is_positive
from {{ union_sources('cultures') }} as staged
