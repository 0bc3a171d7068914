-- One row per source and feature of features_hourly.
with planned as (
    {{ select_feature_plan() }}
)

select
    sources.name as source,
    planned.feature,
    planned.label,
    planned.unit,
    planned.variable,
    planned.variable_label,
    planned.variable_unit,
    planned.statistic,
    planned.window_hours,
    planned.is_level,
    planned.is_local_habit
from planned
inner join (select distinct name, has_events from {{ select_source_groups(has_events=none) }} as groups) as sources on planned.has_events = sources.has_events
order by sources.name, planned.sort_order
