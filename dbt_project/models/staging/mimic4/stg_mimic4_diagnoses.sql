-- One row per discharge diagnosis.
select
    hadm_id as admission_number,
    icd_version,
    trim(icd_code) as icd_code,
    seq_num = 1 as is_primary
from {{ source('mimic4', 'diagnoses_icd') }}
