{# Shared by the staging models of a hospital's own extract. #}

{# NULL for a placeholder, such as 1900-01-01 or 9999-12-31. #}
{% macro null_if_placeholder(timestamp) -%}
    case when year({{ timestamp }}) between 1901 and 2999 then {{ timestamp }} end
{%- endmacro %}


{# The midnight that starts the date of a raw time column, as the hospital wrote it. #}
{% macro local_date(column) -%}
    {{ start_of_day(local_time(column)) }}
{%- endmacro %}


{% macro local_time(column) -%}
    ({{ null_if_placeholder(column) }} + coalesce({{ column }}_offset_minutes, 0) * interval '1' minute)
{%- endmacro %}


{# True for a bare date too. #}
{% macro is_local_midnight(column) -%}
    ({{ local_time(column) }} = {{ local_date(column) }})
{%- endmacro %}


{# The start of a raw time column's local day on the extract's clock. A bare date takes `default_offset`. #}
{% macro local_day_start(column, default_offset) -%}
    ({{ local_date(column) }} - coalesce({{ column }}_offset_minutes, {{ default_offset }}, 0) * interval '1' minute)
{%- endmacro %}


{# Whether a raw time denotes a whole day: it is a bare date, or a midnight among rows that are mostly at midnight. #}
{% macro is_date_only(column, partition_columns) -%}
    (
        not {{ column }}_is_timed
        or {{ is_local_midnight(column) }}
        and avg(case when {{ is_local_midnight(column) }} then 1 when {{ null_if_placeholder(column) }} is not null then 0 end)
        over (partition by {{ partition_columns }}) > 0.5
    )
{%- endmacro %}


{% macro list_volume_variables() -%}
    'urine_output', 'fluid_in', 'fluid_out'
{%- endmacro %}


{% macro list_reading_variables() -%}
    'platelets', 'bilirubin', 'creatinine', 'lactate', 'pao2', 'fio2', 'gcs'
{%- endmacro %}


{# The variables that go through stg_site_checked_values. #}
{% macro list_checked_variables() -%}
    {{ list_volume_variables() }}, {{ list_reading_variables() }}
{%- endmacro %}
