{#
    The query for every feature that dictionary/feature_plan.csv asks for, once as sources of events have it and once as
    hourly files do. A variable takes the rows under its own name or, with none, those of its kind.
    It is a macro because features_hourly must read it as it compiles, when no model need have been built.
#}
{% macro select_feature_plan() %}
    with variables as (
        select
            variable, label, cast(null as string) as partial_label, unit, kind,
            challenge_column is null as needs_events, position as sort_order
        from {{ source('dictionary', 'variables') }}
        where is_hourly
        union all
        select
            variable, label, partial_label, unit, kind,
            false as needs_events, case when kind = 'clock' then 0 else 100000 + position end as sort_order
        from {{ source('dictionary', 'derived_variables') }}
    ),

    planned as (
        select
            variables.*,
            kinds.has_events,
            case when kinds.has_events then variables.label else coalesce(variables.partial_label, variables.label) end as variable_label,
            variables.kind in ('event', 'worsening') as is_event,
            coalesce(overrides.applies_to, variables.kind) as applies_to
        from variables
        inner join (values (true), (false)) as kinds (has_events) on kinds.has_events or not variables.needs_events
        left join (select distinct applies_to from {{ source('dictionary', 'feature_plan') }}) as overrides
            on variables.variable = overrides.applies_to
    )

    select
        planned.has_events,
        planned.needs_events,
        planned.sort_order * 10000 + plan.position as sort_order,
        replace(
            replace(coalesce(plan.name, statistics.name), '{variable}', planned.variable),
            '{hours}', coalesce(cast(plan.window_hours as string), '')
        ) as feature,
        replace(
            replace(
                coalesce(plan.label, case when planned.is_event then statistics.event_label end, statistics.label),
                '{hours}', coalesce(cast(plan.window_hours as string), '')
            ),
            '{label}', planned.variable_label
        ) as label,
        coalesce(statistics.unit, planned.unit) as unit,
        planned.variable,
        planned.variable_label,
        planned.unit as variable_unit,
        plan.statistic,
        cast(floor(plan.window_hours) as integer) as window_hours,
        statistics.is_level and not planned.is_event as is_level,
        plan.is_local_habit
    from planned
    inner join {{ source('dictionary', 'feature_plan') }} as plan on planned.applies_to = plan.applies_to
    inner join {{ source('dictionary', 'statistics') }} as statistics on plan.statistic = statistics.statistic
{% endmacro %}


{# The columns of features_hourly, in order: the features of the sources that are loaded. #}
{% macro get_planned_features() %}
    {% set query %}
        select * from ({{ select_feature_plan() }}) as planned
        where has_events = {{ 'true' if get_loaded_sources(has_events=true) else 'false' }}
        order by sort_order
    {% endset %}
    {{ return(run_query(query).rows if execute else []) }}
{% endmacro %}
