-- One row per stay that models may use, and rule for episodes: the option's, or the early-prediction paper's,
-- under which only a stay's first episode of suspected infection counts.
{% set inputs = {true: 'int_event_candidates', false: 'int_file_candidates'} %}

{% for has_events, name in inputs.items() if get_loaded_sources(has_events) %}
select * from {{ ref_or_existing('features', name, has_events) }}
{{ 'union all' if not loop.last }}
{% endfor %}
