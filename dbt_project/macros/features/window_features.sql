{% macro get_window_hours() %}
    {{ return([1, 2, 4, 8, 24, 48]) }}
{% endmacro %}


{#
    The query for the features of window_statistics: each statistic of a measurement over each window, a flag one-hot
    encoded, and any other variable as it is. Every source gets the challenge's variables, so that a model transfers between them.
#}
{% macro select_window_features() %}
    with variables as (
        select
            variable, label, unit, position,
            case when kind <> 'context' then 'measurement' when left(variable, 3) = 'is_' then 'flag' else 'scalar' end as variable_type
        from {{ source('dictionary', 'variables') }}
        where is_hourly and challenge_column is not null
        union all
        select 'icu_hours' as variable, 'Time in the ICU' as label, 'h' as unit, -1 as position, 'scalar' as variable_type
    ),

    encodings as (
        select
            'measurement' as variable_type,
            windows.hours * 10 + statistics.position as position,
            '_' || statistics.statistic || '_' || cast(windows.hours as string) || 'h' as name_suffix,
            ', ' || statistics.label || ' over ' || cast(windows.hours as string) || ' h' as label_suffix,
            statistics.statistic,
            windows.hours as window_hours,
            statistics.statistic <> 'sd' as is_level
        from (values ({{ get_window_hours() | join('), (') }})) as windows (hours)
        cross join (values (1, 'mean', 'mean'), (2, 'median', 'median'), (3, 'sd', 'standard deviation')) as statistics (position, statistic, label)
        union all
        select * from (
            values
            ('flag', 1, '_yes', ': yes', 'one_hot', null, true),
            ('flag', 2, '_no', ': no', 'one_hot', null, false),
            ('scalar', 1, '', '', 'current', null, true)
        ) as unwindowed (variable_type, position, name_suffix, label_suffix, statistic, window_hours, is_level)
    )

    select
        variables.position * 1000 + encodings.position as sort_order,
        variables.variable || encodings.name_suffix as feature,
        variables.label || encodings.label_suffix as label,
        variables.unit,
        variables.variable,
        variables.label as variable_label,
        encodings.statistic,
        encodings.window_hours,
        encodings.is_level
    from variables
    inner join encodings on variables.variable_type = encodings.variable_type
{% endmacro %}


{# The rows of that query, in order. window_statistics reads them as it compiles, when no model need have been built. #}
{% macro get_window_features() %}
    {% set query %}select * from ({{ select_window_features() }}) as features order by sort_order{% endset %}
    {{ return(run_query(query).rows if execute else []) }}
{% endmacro %}


{# The expression for a row of get_window_features, over the CTE `windows` of window_statistics. #}
{% macro render_window_feature(feature) %}
    {%- set name, statistic, hours = feature['variable'], feature['statistic'], feature['window_hours'] %}
    {%- set rows, run_length = 'rows_' ~ hours ~ 'h', name ~ '_run_length' %}
    {%- set values = name ~ '_' ~ hours ~ 'h' %}
    {%- if statistic == 'current' -%}
        {{ 'hour' if name == 'icu_hours' else name }}
    {%- elif statistic == 'one_hot' -%}
        case when {{ name }} = {{ 1 if feature['is_level'] else 0 }} then 1 else 0 end
    {%- elif hours == 1 -%}
        {{ name ~ '_zero_sd' if statistic == 'sd' else name }}
    {%- elif hours == 2 and statistic == 'sd' -%}
        abs({{ name }} - {{ name }}_previous) / sqrt(2)
    {%- elif hours == 2 -%}
        ({{ name }} + {{ name }}_previous) / 2
    {%- elif statistic == 'mean' -%}
        case when {{ run_length }} < {{ rows }} then {{ series_statistic('sum', values) }} / {{ rows }} else {{ name }} end
    {%- elif statistic == 'median' -%}
        {#- A value that fills over half the window is its median. -#}
        case when {{ run_length }} * 2 <= {{ rows }} then {{ series_statistic('median', values) }} else {{ name }} end
    {%- else -%}
        case when {{ run_length }} < {{ rows }} then {{ series_statistic('stddev_samp', values) }} else {{ name }}_zero_sd end
    {%- endif %}
{%- endmacro %}
