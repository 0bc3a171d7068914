-- One row per feature of window_statistics.
with features as (
    {{ select_window_features() }}
)

select
    feature,
    label,
    unit,
    variable,
    variable_label,
    unit as variable_unit,
    statistic,
    window_hours,
    is_level
from features
order by sort_order
