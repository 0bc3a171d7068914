-- One row per stay and hour in which a urine output or bladder irrigation became known, by the rule of int_urine_hours.
with known as (
    select * from {{ ref('int_known_events') }} as events
    where {{ is_visible('events', 'events.known_hour') }}
)

select * from ({{ sum_urine_by_hour('known', 'known_hour') }}) as hours
