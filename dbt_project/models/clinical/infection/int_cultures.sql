-- One row per patient, time, specimen and kind. It is positive if any result is, and else unknown if any is.
select
    source,
    patient_key,
    taken_at,
    is_timed,
    specimen,
    kind,
    case when max(is_positive) then true when count(is_positive) = count(*) then false end as is_positive
from {{ ref('int_microbiology') }}
group by source, patient_key, taken_at, is_timed, specimen, kind
