-- One row per discharge diagnosis.
select
    hadm_id as admission_number,
    9 as icd_version,
    icd9_code as icd_code,
    seq_num = 1 as is_primary
from {{ source('mimic3', 'diagnoses_icd') }}
