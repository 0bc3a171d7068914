{# A series is an array of doubles. Indexes start at 1, and a NULL series gives NULL. #}

{# Aggregates a group's values, NULLs included, from the highest `position` to the lowest. #}
{% macro series_latest_first(value, position) %}
    {{- adapter.dispatch('series_latest_first', 'sepsis_warehouse')(value, position) -}}
{% endmacro %}

{% macro default__series_latest_first(value, position) -%}
    list({{ value }} order by {{ position }} desc)
{%- endmacro %}

{% macro spark__series_latest_first(value, position) -%}
    sort_array(collect_list(named_struct('position', {{ position }}, 'value', {{ value }})), false).value
{%- endmacro %}


{% macro series_element(series, index) %}
    {{- adapter.dispatch('series_element', 'sepsis_warehouse')(series, index) -}}
{% endmacro %}

{% macro default__series_element(series, index) -%}
    {{ series }}[{{ index }}]
{%- endmacro %}

{% macro spark__series_element(series, index) -%}
    element_at({{ series }}, {{ index }})
{%- endmacro %}


{# Both ends are included. #}
{% macro series_slice(series, first_index, last_index) %}
    {{- adapter.dispatch('series_slice', 'sepsis_warehouse')(series, first_index, last_index) -}}
{% endmacro %}

{% macro default__series_slice(series, first_index, last_index) -%}
    {{ series }}[{{ first_index }}:{{ last_index }}]
{%- endmacro %}

{% macro spark__series_slice(series, first_index, last_index) -%}
    slice({{ series }}, {{ first_index }}, ({{ last_index }}) - ({{ first_index }}) + 1)
{%- endmacro %}


{# Truncates a series to this length, or extends it with `padding`. #}
{% macro series_resize(series, length, padding) %}
    {{- adapter.dispatch('series_resize', 'sepsis_warehouse')(series, length, padding) -}}
{% endmacro %}

{% macro default__series_resize(series, length, padding) -%}
    list_resize({{ series }}, {{ length }}, {{ padding }})
{%- endmacro %}

{% macro spark__series_resize(series, length, padding) -%}
    slice(concat({{ series }}, array_repeat({{ padding }}, cast({{ length }} as integer))), 1, {{ length }})
{%- endmacro %}


{# `statistic` is sum, median or stddev_samp. The series has two or more values and no NULL. #}
{% macro series_statistic(statistic, series) %}
    {{- adapter.dispatch('series_statistic', 'sepsis_warehouse')(statistic, series) -}}
{% endmacro %}

{% macro default__series_statistic(statistic, series) -%}
    list_aggregate({{ series }}, '{{ statistic }}')
{%- endmacro %}

{% macro spark__series_statistic(statistic, series) -%}
    {%- set size, total = 'size(' ~ series ~ ')', 'aggregate(' ~ series ~ ', 0d, (total, x) -> total + x)' -%}
    {%- if statistic == 'sum' -%}
        {{ total }}
    {%- elif statistic == 'median' -%}
        (sort_array({{ series }})[({{ size }} - 1) div 2] + sort_array({{ series }})[{{ size }} div 2]) / 2
    {%- else -%}
        {#- The outer call computes the mean, and its last argument the deviations from it. -#}
        aggregate({{ series }}, 0d, (total, x) -> total + x / {{ size }}, mean -> sqrt(
            aggregate({{ series }}, 0d, (total, x) -> total + (x - mean) * (x - mean)) / ({{ size }} - 1)
        ))
    {%- endif -%}
{%- endmacro %}
