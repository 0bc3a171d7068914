-- One row per stay and hour whose SOFA may be higher than it was scored. That would hide a rise, or make one from this hour spurious.
with intervals as (
    select distinct stay_key, reason, started_at, ended_at, points, can_hide_rise from {{ ref('int_unresolved_scores') }}
    where points > 0
),

-- Intervals of one reason mostly describe the same uncertainty, so their points are not summed.
reasons as (
    select stay_key, hour, reason, max(points) as points, max(can_hide_rise) as can_hide_rise
    from ({{ expand_to_hours('intervals') }}) as hours
    group by stay_key, hour, reason
)

select
    stay_key,
    hour,
    min(reason) as reason,
    sum(case when can_hide_rise then points else 0 end) as hidden_points,
    sum(points) as spurious_points
from reasons
group by stay_key, hour
