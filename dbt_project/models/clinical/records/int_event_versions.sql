-- One row per stay and version of an event, from 24 hours before ICU admission to the end of the stay.
-- Events are matched by patient and time, so a missing stay or admission id loses nothing.
-- A version is visible from `known_hour` until `superseded_hour`, which is NULL for the last revision.
{{ config(materialized='recorded_view') }}

select
    stays.stay_key,
    events.variable,
    events.value,
    events.charted_text,
    events.sample_id,
    events.measured_at,
    events.known_at,
    events.superseded_at,
    {{ get_hour_index('stays.icu_in_at', 'events.measured_at') }} as hour,
    {{ get_hour_index('stays.icu_in_at', 'events.known_at') }} as known_hour,
    {{ get_hour_index('stays.icu_in_at', 'events.superseded_at') }} as superseded_hour,
    events.known_at <= stays.ended_at as is_known_in_stay
from {{ ref('int_events') }} as events
inner join {{ ref('int_stays') }} as stays on events.patient_key = stays.patient_key
where
    not events.is_void
    and events.measured_at >= stays.icu_in_at - interval '24' hour
    and events.measured_at <= stays.ended_at
