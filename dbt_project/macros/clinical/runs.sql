{#
    The rows of `relation`, each spanning started_at to ended_at, with `run_started_at`: when its unbroken run
    of rows began. A gap of more than `longest_gap_hours` breaks a run.
#}
{% macro add_run_start(relation, partition_columns, longest_gap_hours, name='run_started_at') -%}
    select
        *,
        max(case when {{ name }}_follows then null else started_at end) over (
            partition by {{ partition_columns }} order by started_at
            range between unbounded preceding and current row
        ) as {{ name }}
    from (
        select
            *,
            started_at <= interval '{{ longest_gap_hours }}' hour + max(ended_at) over (
                partition by {{ partition_columns }} order by started_at, ended_at
                rows between unbounded preceding and 1 preceding
            ) as {{ name }}_follows
        from {{ relation }}
    ) as with_previous_end
{%- endmacro %}


{# An ICU stay that begins within this many hours of the end of the one before is a transfer. #}
{% macro get_max_transfer_gap_hours() %}
    {{ return(1) }}
{% endmacro %}
