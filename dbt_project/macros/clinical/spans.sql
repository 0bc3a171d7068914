{#
    The rows of `spans`, once for each ICU `hour` that they overlap, from hour -23.
    A span has a stay_key and runs from started_at up to ended_at. One of no length falls in the hour of its start.
#}
{% macro expand_to_hours(spans) -%}
    select
        hour_ranges.*,
        hour_ranges.first_overlap_hour + elapsed.number as hour
    from (
        select
            spans.*,
            stays.icu_in_at,
            greatest({{ get_hour_index('stays.icu_in_at', 'spans.started_at') }}, -23) as first_overlap_hour,
            least(
                greatest(cast(ceil({{ hours_between('stays.icu_in_at', 'spans.ended_at') }}) as integer) - 1, {{ get_hour_index('stays.icu_in_at', 'spans.started_at') }}),
                stays.last_hour
            ) as last_overlap_hour
        from {{ spans }} as spans
        inner join {{ ref('int_stays') }} as stays on spans.stay_key = stays.stay_key
    ) as hour_ranges
    inner join {{ generate_integers(0, 25000) }} as elapsed on hour_ranges.last_overlap_hour - hour_ranges.first_overlap_hour >= elapsed.number
{%- endmacro %}
