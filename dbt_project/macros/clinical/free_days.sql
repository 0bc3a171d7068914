{# Days alive and free of a kind of support by day 28, for stay_summary. A death by then gives 0 (Yehya et al. 2019). #}
{% macro free_days(kind) -%}
    case
        when support.{{ kind }}_days is null then null
        when survival.is_dead_by_day_28 then 0
        when not survival.is_dead_by_day_28 and stays.icu_out_at is not null then 28 - support.{{ kind }}_days_by_day_28
    end
{%- endmacro %}
