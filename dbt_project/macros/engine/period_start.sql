{#
    Splits ordered timestamps into periods: each contains all those within `hours` of its first. Returns the start
    of this row's period. `running_window` is ordered by `event_at` and ends at the current row.
#}
{% macro period_start(event_at, hours, running_window) %}
    {{- adapter.dispatch('period_start', 'sepsis_warehouse')(event_at, hours, running_window) -}}
{% endmacro %}

{% macro default__period_start(event_at, hours, running_window) -%}
    list_reduce(
        list({{ event_at }}) over {{ running_window }},
        lambda period_started_at, event_at: case when event_at > period_started_at + interval '{{ hours }}' hour then event_at else period_started_at end
    )
{%- endmacro %}

{% macro spark__period_start(event_at, hours, running_window) -%}
    aggregate(
        collect_list({{ event_at }}) over {{ running_window }},
        first_value({{ event_at }}) over {{ running_window }},
        (period_started_at, event_at) -> case when event_at > period_started_at + interval '{{ hours }}' hour then event_at else period_started_at end
    )
{%- endmacro %}
