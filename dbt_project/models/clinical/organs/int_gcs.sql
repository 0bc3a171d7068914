-- One row per stay and Glasgow Coma Scale assessment.
-- A component that was not charted keeps its last value in the stay, or is normal if it has none. So a patient is
-- intubated from a verbal response that says so until one that does not, and the option intubated_gcs applies.
-- Where a source records intubation separately, an assessment with no speech in it is such a response too. A tube alone is no assessment.
with assessments as (
    select
        events.stay_key,
        events.measured_at,
        events.hour,
        case when count(events.known_hour) = count(*) then max(events.known_hour) end as known_hour,
        {{ aggregate_gcs_columns() }}
    from {{ ref('int_stay_events') }} as events
    left join {{ ref('int_charted_texts') }} as texts
        on events.variable = texts.variable and events.charted_text = texts.charted_text
    where events.variable in ('{{ get_gcs_variables() | join("', '") }}')
    group by events.stay_key, events.measured_at, events.hour
)

select
    scored.*,
    recorded.known_hour
from ({{ score_gcs('assessments') }}) as scored
inner join assessments as recorded on scored.stay_key = recorded.stay_key and scored.measured_at = recorded.measured_at
