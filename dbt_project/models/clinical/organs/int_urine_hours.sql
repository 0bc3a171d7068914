-- One row per stay and hour with a charted urine output or bladder irrigation.
-- Each output but the first covers the time since the one before, up to 13 hours (a long shift).
-- The first covers an unknown time. A void that was not measured counts as irrigation: both make the volume unknown.
{{ config(materialized='recorded_view') }}

{{ sum_urine_by_hour(ref('int_stay_events'), 'hour') }}
