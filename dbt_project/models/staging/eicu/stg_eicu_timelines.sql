-- One row per unit stay: the timeline that it shares with the other stays of its hospital admission, and the minute of its
-- unit admission there. The first stay begins at minute 0. A stay with no hospital admission offset has its own timeline.
{{ config(materialized='recorded_table', meta={'only_for': 'eicu'}) }}

select
    patientunitstayid,
    min(patientunitstayid) over admission as timeline_number,
    coalesce((max(hospitaladmitoffset) over admission) - hospitaladmitoffset, 0) as admission_minute
from {{ source('eicu', 'patient') }}
window admission as (
    partition by
        patienthealthsystemstayid,
        case when patienthealthsystemstayid is null or hospitaladmitoffset is null then patientunitstayid end
)
