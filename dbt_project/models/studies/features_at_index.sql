-- The look-backs and, on the concurrent task's rows, the features that `train` uses.
-- It is a view, so those are stored once, in features_hourly.
{{ declare_look_back_statistics() }}

select
    look_backs.*,
    -- It comes from discharge codes, so only the paper's rows have it.
    {%- if get_loaded_sources(has_events=true) %}
    case when look_backs.horizon_hours > 0 then stays.elixhauser_score end as study_only_elixhauser_index
    {%- else %}
    cast(null as integer) as study_only_elixhauser_index
    {%- endif %}
    {%- for row in get_planned_features() if row['feature'] != 'age_years' %},
    {{- declare_column(row['feature'], 'float', row['label'], row['unit'], ', NULL unless the horizon is 0', row['needs_events']) }}
    hourly.{{ row['feature'] }}
    {%- endfor %}
from {{ ref('int_look_backs') }} as look_backs
{%- if get_loaded_sources(has_events=true) %}
left join {{ ref_or_existing('marts', 'stays', has_events=true) }} as stays on look_backs.stay_key = stays.stay_key
{%- endif %}
left join {{ ref('features_hourly') }} as hourly
    on
        look_backs.stay_key = hourly.stay_key
        and case when look_backs.horizon_hours = 0 then look_backs.index_hour end = hourly.hour
