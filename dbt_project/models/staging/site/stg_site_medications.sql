-- One row per medication. It is taken as given, unless it ends before it starts, as a withdrawn order does.
select
    patient_number,
    cast(null as bigint) as admission_number,
    drug,
    route,
    started_at,
    coalesce(ended_at, started_at) as ended_at,
    is_timed,
    coalesce(ended_at >= started_at, true) as is_administration,
    'Administered' as event_name,
    coalesce(rate = 0, false) as is_void
from {{ ref('stg_site_medication_rows') }}
where not is_other_patient and not is_repeated
