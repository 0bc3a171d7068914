-- One row per discharge diagnosis.
select
    source,
    admission_number + key_offset as admission_key,
    icd_version,
    icd_code,
    is_primary
from {{ union_sources('diagnoses') }} as staged
