-- One row per stay and version of an event that was stored before the stay ended. Features read no other events.
{{ config(materialized='recorded_view') }}

select
    stay_key,
    variable,
    value,
    charted_text,
    sample_id,
    measured_at,
    known_hour,
    superseded_hour
from {{ ref('int_event_versions') }}
where is_known_in_stay
