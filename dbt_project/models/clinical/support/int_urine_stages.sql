-- One row per stay and hour with a urine output: the stage that KDIGO and SOFA-2 both give it.
-- The rate over 6, 12 or 24 hours is that of the fewest latest hours whose outputs cover as long, per kg of the admission weight.
-- There is no stage with no weight, before 6 hours are covered, or within a day of bladder irrigation.
-- A 0 after a gap in charting of 13 hours or more does not show that there was no urine in the gap, so it covers no time.
{% set spans = [6, 12, 24] %}

with outputs as (
    select
        *,
        coalesce(urine_ml = 0 and covered_seconds >= 13 * 3600, false) as is_zero_after_gap
    from {{ ref('int_urine_hours') }}
),

totals as (
    select
        stay_key,
        hour,
        case when not is_zero_after_gap then urine_ml end as urine_ml,
        sum(urine_ml) over cumulative as total_ml,
        cast(floor(sum(case when not is_zero_after_gap then covered_seconds end) over cumulative) as bigint) as total_seconds,
        max(case when is_irrigated then hour end) over cumulative as irrigated_hour
    from outputs
    window cumulative as (partition by stay_key order by hour rows between unbounded preceding and current row)
),

rates as (
    select
        totals.stay_key,
        totals.hour,
        {%- for hours in spans %}
        case
            when totals.total_seconds >= {{ hours }} * 3600
                then {{ round_float_error(
                    '(totals.total_ml - coalesce(max(totals.total_ml) over before_' ~ hours ~ ', 0)) * 3600 / stays.weight_kg'
                    ~ ' / nullif(totals.total_seconds - coalesce(max(totals.total_seconds) over before_' ~ hours ~ ', 0), 0)'
                ) }}
        end as rate_{{ hours }}h,
        {%- endfor %}
        totals.irrigated_hour
    from totals
    inner join {{ ref('stays') }} as stays on totals.stay_key = stays.stay_key
    where totals.urine_ml is not null
    window
        {%- for hours in spans %}
        before_{{ hours }} as (
            partition by totals.stay_key order by totals.total_seconds nulls last range between unbounded preceding and {{ hours * 3600 }} preceding
        ){{ ',' if not loop.last }}
        {%- endfor %}
)

select
    stay_key,
    hour,
    rate_6h,
    case
        when rate_24h < 0.3 or rate_12h = 0 then 3
        when rate_12h < 0.5 then 2
        when rate_6h < 0.5 then 1
        else 0
    end as stage
from rates
where rate_6h is not null and coalesce(hour >= irrigated_hour + 24, true)
