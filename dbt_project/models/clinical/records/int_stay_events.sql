-- One row per stay and event, in its last revision. Labels and outcomes read these, and date them at `measured_at`.
{{ config(materialized='recorded_view') }}

select
    stay_key,
    variable,
    value,
    charted_text,
    sample_id,
    measured_at,
    known_at,
    hour,
    case when is_known_in_stay then known_hour end as known_hour
from {{ ref('int_event_versions') }}
where superseded_at is null
