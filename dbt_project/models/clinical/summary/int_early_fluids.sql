-- One row per ICU stay with a fluid: its intake before the ICU, and in the first 3 and 24 ICU hours.
-- A period with no intake charted is unknown. So is crystalloid where some intake has no specific name, or where the
-- hospital never names one. A first day above 40 L holds irrigant or running totals, so all of its volumes are unknown.
-- A lone entry with no duration may be a shift's total. So the first 3 hours are known only if an intake in them has a
-- duration, or intake is charted in at least two of the first 6 hours.
{{ config(materialized='ephemeral') }}
{% set periods = [3, 24] %}

with totals as (
    select
        stay_key,
        {%- for hours in periods %}
        {%- for volume in ['in', 'crystalloid', 'unspecified'] %}
        sum(case when hour between 0 and {{ hours - 1 }} then {{ volume }}_ml end) as {{ volume }}_{{ hours }}h_ml,
        {%- endfor %}
        {%- endfor %}
        sum(case when hour between 0 and 23 then out_ml end) as out_24h_ml,
        -- A total from before admission includes whatever was also charted row by row.
        coalesce(sum(case when hour < 24 then earlier_total_ml end), sum(case when hour < 0 then in_ml end)) as before_icu_ml,
        max(hour between 0 and 2 and has_timed_intake) or count(case when hour between 0 and 5 and in_ml > 0 then 1 end) > 1 as is_charted_hourly,
        count(crystalloid_ml) > 0 as has_crystalloid
    from {{ ref('int_fluid_hours') }}
    group by stay_key
),

validated_totals as (
    select
        totals.*,
        coalesce(greatest(totals.in_24h_ml, totals.out_24h_ml) <= 40000, true) as is_plausible,
        max(totals.has_crystalloid) over (partition by stays.source, stays.hospital) as is_crystalloid_named
    from totals
    inner join {{ ref('core_stays') }} as stays on totals.stay_key = stays.stay_key
)

select
    stay_key,
    {%- for hours in periods %}
    {%- set is_known = 'in_' ~ hours ~ 'h_ml > 0' ~ (' and is_charted_hourly' if hours == 3 else '') %}
    case when {{ is_known }} then {{ round_float_error('in_' ~ hours ~ 'h_ml') }} end as fluid_first_{{ hours }}_hours_ml,
    case
        when {{ is_known }} and is_crystalloid_named and coalesce(unspecified_{{ hours }}h_ml, 0) = 0
            then {{ round_float_error('coalesce(crystalloid_' ~ hours ~ 'h_ml, 0)') }}
    end as crystalloid_first_{{ hours }}_hours_ml,
    {%- endfor %}
    case when in_24h_ml > 0 then {{ round_float_error('in_24h_ml - out_24h_ml') }} end as fluid_balance_first_24_hours_ml,
    -- A few mL before admission are the start of the ICU's own chart.
    case when before_icu_ml between 100 and 40000 then {{ round_float_error('before_icu_ml') }} end as fluid_before_icu_ml
from validated_totals
where is_plausible
