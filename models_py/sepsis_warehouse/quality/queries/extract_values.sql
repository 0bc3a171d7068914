-- One row per mapped value of an extract, under the user's own code and unit.
select
    events.code,
    coalesce(events.unit, events.known_unit) as unit,
    events.known_unit as dictionary_unit,
    events.variable,
    events.patient_id as patient,
    events.number,
    -- A limit, such as <0.01, is taken as the value.
    events.number is null and not regexp_matches(coalesce(events.value, ''), '^[<>≤≥]=? ?[0-9.,]+$') as is_text
from raw_site.events as events
