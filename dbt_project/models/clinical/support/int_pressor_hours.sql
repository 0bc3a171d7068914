-- One row per stay and hour with a vasopressor or inotrope: each drug's highest rate, and the highest combined dose.
-- Drugs add up only while they run at once. The combined dose is evaluated whenever an interval starts, or starts to count for SOFA-2.
-- Of two intervals of one drug at once the higher counts, since a source may chart one infusion twice.
{% set drugs = ['norepinephrine', 'epinephrine', 'dopamine', 'phenylephrine', 'vasopressin', 'angiotensin_ii', 'dobutamine', 'milrinone'] %}

with rates_with_neighbors as (
    select
        *,
        greatest(
            case when lag(ended_at) over infusions >= started_at - interval '1' hour then lag(rate_mcg_kg_min) over infusions end,
            case when lead(started_at) over infusions <= ended_at + interval '1' hour then lead(rate_mcg_kg_min) over infusions end
        ) as neighbor_rate
    from {{ ref('int_pressor_rates') }}
    window infusions as (partition by stay_key, drug order by started_at, ended_at, rate_mcg_kg_min nulls last)
),

-- MetaVision assigns a bag's remaining volume to its last minutes. The dose of such a spike is unknown.
intervals as (
    select
        stay_key,
        drug,
        started_at,
        ended_at,
        counts_from,
        first_hour,
        rate_units_min,
        case
            when
                ended_at <= started_at + interval '30' minute
                and rate_mcg_kg_min > highest_mcg_kg_min / 5
                and rate_mcg_kg_min > 5 * neighbor_rate
                then null
            else rate_mcg_kg_min
        end as rate_mcg_kg_min
    from rates_with_neighbors
),

hourly_intervals as (
    {{ expand_to_hours('intervals') }}
),

change_points as (
    select stay_key, hour, greatest(started_at, {{ add_hours('icu_in_at', 'hour') }}) as changed_at from hourly_intervals
    union distinct
    select stay_key, hour, counts_from as changed_at from hourly_intervals where first_hour = hour
),

active_rates as (
    select
        change_points.stay_key,
        change_points.hour,
        change_points.changed_at,
        hourly_intervals.drug,
        max(coalesce(hourly_intervals.rate_mcg_kg_min, hourly_intervals.rate_units_min)) as rate,
        max(hourly_intervals.counts_from <= change_points.changed_at) as is_counted
    from change_points
    inner join hourly_intervals on change_points.stay_key = hourly_intervals.stay_key and change_points.hour = hourly_intervals.hour
    where change_points.changed_at >= hourly_intervals.started_at and change_points.changed_at < hourly_intervals.ended_at
    group by change_points.stay_key, change_points.hour, change_points.changed_at, hourly_intervals.drug
),

combined_rates as (
    select
        active_rates.stay_key,
        active_rates.hour,
        {%- for drug in drugs %}
        max(case when active_rates.drug = '{{ drug }}' then active_rates.rate end) as {{ drug }},
        max(active_rates.drug = '{{ drug }}') as has_{{ drug }},
        {%- endfor %}
        max(active_rates.drug = 'unspecified_vasopressor') as has_unspecified_drug,
        max(coalesce(pressors.is_vasopressor, false)) as is_on_vasopressor,
        coalesce(sum(active_rates.rate * pressors.norepinephrine_factor), 0) as norepinephrine_equivalent,
        max(active_rates.rate is null and pressors.norepinephrine_factor is not null) as has_unknown_rate,
        {{ round_float_error(
            "sum(case when active_rates.is_counted and active_rates.drug in ('norepinephrine', 'epinephrine') then coalesce(active_rates.rate, 0) end)"
        ) }} as counted_catecholamines,
        case
            when not max(active_rates.is_counted and active_rates.drug <> 'dopamine') then max(case when active_rates.is_counted then active_rates.rate end)
        end as dopamine_alone,
        max(active_rates.is_counted and active_rates.drug not in ('norepinephrine', 'epinephrine')) as has_other_drug
    from active_rates
    inner join {{ source('dictionary', 'pressors') }} as pressors on active_rates.drug = pressors.drug
    group by active_rates.stay_key, active_rates.hour, active_rates.changed_at
)

select
    stay_key,
    hour,
    {%- for drug in drugs %}
    case when max(has_{{ drug }}) then max({{ drug }}) when not max(has_unspecified_drug) then 0 end as {{ drug }},
    {%- endfor %}
    max(is_on_vasopressor) as is_on_vasopressor,
    case when not max(has_unknown_rate) then {{ round_float_error('max(norepinephrine_equivalent)') }} end as norepinephrine_equivalent,
    max(
        case
            when counted_catecholamines > 0.4 or (counted_catecholamines > 0.2 and has_other_drug) or dopamine_alone > 40 then 4
            when counted_catecholamines > 0.2 or (counted_catecholamines is not null and has_other_drug) or dopamine_alone > 20 then 3
            when counted_catecholamines is not null or has_other_drug then 2
        end
    ) as sofa2_points
from combined_rates
group by stay_key, hour
