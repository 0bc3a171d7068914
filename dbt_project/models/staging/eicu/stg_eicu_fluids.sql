-- One row per volume that went in or came out. Totals and counts are left out.
select
    case when variable = 'bladder_irrigation' then variable else celllabel end as code,
    timeline_number as patient_number,
    measured_at as started_at,
    measured_at as ended_at,
    amount as volume_ml,
    is_intake
from {{ ref('stg_eicu_intake_output') }}
where is_volume
