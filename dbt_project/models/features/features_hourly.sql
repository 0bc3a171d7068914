-- One row per stay and hour, with the features of dictionary/feature_plan.csv. A window ends at the row's own hour.
-- Scores use values up to a day old and are themselves summarised over at most a day, so no input is 48 hours old.
{% set features = get_planned_features() %}

select
    stay_key,
    hour
    {%- for row in features %},
    {{- declare_column(row['feature'], 'float', row['label'], row['unit'], needs_events=row['needs_events']) }}
    cast({{ render_statistic(row['statistic'], row['variable'], row['window_hours']) }} as float) as {{ row['feature'] }}
    {%- endfor %}
from {{ ref('int_derived_variables') }}
window
    {%- for hours in features | map(attribute='window_hours') | select | unique | sort %}
    past_{{ hours }}h as ({{ hours_back(hours, 'current row') }}){{ ',' if not loop.last }}
    {%- endfor %}
