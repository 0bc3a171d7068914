-- One row per stay and version of a Glasgow Coma Scale assessment: the rule of int_gcs, applied to what was known in `known_hour`.
-- A part that is stored in a later hour than the others gives a new version.
with gcs_components as (
    select stay_key, measured_at, variable, value, charted_text, known_hour, superseded_hour
    from {{ ref('int_known_events') }}
    where variable in ('{{ get_gcs_variables() | join("', '") }}')
),

assessments as (
    select
        snapshots.stay_key,
        snapshots.measured_at,
        snapshots.known_hour as hour,
        {{ aggregate_gcs_columns() }}
    from (select distinct stay_key, measured_at, known_hour from gcs_components) as snapshots
    inner join gcs_components as events on snapshots.stay_key = events.stay_key and snapshots.measured_at = events.measured_at
    left join {{ ref('int_charted_texts') }} as texts
        on events.variable = texts.variable and events.charted_text = texts.charted_text
    where {{ is_visible('events', 'snapshots.known_hour') }}
    group by snapshots.stay_key, snapshots.measured_at, snapshots.known_hour
)

select
    stay_key,
    measured_at,
    gcs,
    hour as known_hour,
    lead(hour) over (partition by stay_key, measured_at order by hour) as superseded_hour
from ({{ score_gcs('assessments') }}) as scored
