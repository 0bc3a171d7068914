{# Whether a row like those of int_known_events is the current version at the end of `hour`. #}
{% macro is_visible(version, hour) -%}
    ({{ version }}.known_hour <= {{ hour }} and coalesce({{ version }}.superseded_hour > {{ hour }}, true))
{%- endmacro %}


{# A run without sources of events keeps their tables as they are. If an earlier release built those, it dated urine at its measurement. #}
{% macro ref_known_urine_hours() %}
    {% if execute and target.type == 'duckdb' and not is_enabled(has_events=true)
        and not run_query("select 1 from meta.models where model = 'int_known_urine_hours'").rows %}
        {{ return(ref_or_existing('clinical', 'int_urine_hours', has_events=true)) }}
    {% endif %}
    {{ return(ref_or_existing('features', 'int_known_urine_hours', has_events=true)) }}
{% endmacro %}
