{#
    One statistic of dictionary/statistics.csv, over the window past_Nh of int_derived_variables.

    Sums are taken in integer thousandths, which doubles add exactly. A feature is then the same to the last
    bit in any order of evaluation, so a stay has the same features in prediction as in training.
#}
{% macro render_statistic(statistic, name, hours) -%}
    {%- set window = 'past_' ~ hours ~ 'h' %}
    {%- set count = 'count(' ~ name ~ ') over ' ~ window %}
    {%- set mean = 'sum(round(' ~ name ~ ' * 1000)) over ' ~ window ~ ' / nullif(1000 * ' ~ count ~ ', 0)' %}
    {%- set known_hour = 'case when ' ~ name ~ ' is not null then hour end' %}
    {%- if statistic == 'current' %}{{ name }}
    {%- elif statistic == 'last' %}{{ last_non_null(name, window) }}
    {%- elif statistic == 'mean' %}{{ mean }}
    {%- elif statistic in ('min', 'max', 'count') %}{{ statistic }}({{ name }}) over {{ window }}
    {%- elif statistic == 'change' %}{{ last_non_null(name, window) }} - {{ mean }}
    {%- elif statistic == 'step' %}{{ last_non_null(name ~ ' - ' ~ name ~ '_before', window) }}
    {%- elif statistic == 'rise' %}{{ name }} - min({{ name }}) over {{ window }}
    {%- elif statistic == 'total' %}coalesce(sum({{ name }}) over {{ window }}, 0)
    {%- elif statistic == 'share' %}cast({{ count }} as double) / count(*) over {{ window }}
    {%- elif statistic == 'age' %}coalesce(hour - {{ last_non_null(known_hour, window) }}, {{ hours }})
    {%- elif statistic == 'span' %}coalesce(hour + 1 - {{ first_non_null(known_hour, window) }}, 0)
    {%- endif %}
{%- endmacro %}
