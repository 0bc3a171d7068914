{#
    A window of int_spaced_hours: a stay's rows of the last `hours` hours, up to `last_row`. In DuckDB a ROWS frame is much
    faster than a RANGE frame, so the row count is precomputed. It also initialises every column for each partition,
    so stays are partitioned in batches.
#}
{% macro hours_back(hours, last_row) %}
    {{- adapter.dispatch('hours_back', 'sepsis_warehouse')(hours, last_row) -}}
{% endmacro %}

{% macro default__hours_back(hours, last_row) -%}
    partition by batch order by stay_key, hour rows between earlier_rows_{{ hours }}h preceding and {{ last_row }}
{%- endmacro %}

{% macro spark__hours_back(hours, last_row) -%}
    partition by stay_key order by hour range between {{ hours - 1 }} preceding and {{ last_row }}
{%- endmacro %}
