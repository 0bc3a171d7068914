-- One row per stay and interval of a vasopressor or inotrope at one rate, in µg/kg/min or, for vasopressin, units/min.
-- A rate that is not per kg is divided by the order's weight, else by the last one charted by then.
-- A dose above the drug's limit is unknown, whatever its unit: see the macro dose_per_kg.
-- Contiguous intervals are one infusion, which counts from an hour after it began (Vincent et al. 1996).
with intervals as (
    select
        stays.stay_key,
        stays.icu_in_at,
        orders.drug,
        orders.started_at,
        least(orders.ended_at, stays.ended_at) as ended_at,
        orders.known_at,
        orders.rate,
        orders.rate_units_min,
        orders.is_per_kg,
        orders.is_converted,
        orders.is_volume,
        orders.is_in_mg,
        orders.has_placeholder_weight,
        orders.highest_mcg_kg_min,
        orders.order_weight_kg
    from {{ ref('int_pressor_orders') }} as orders
    inner join {{ ref('int_stays') }} as stays on orders.patient_key = stays.patient_key
    where
        orders.dropped_because is null
        and orders.ended_at >= stays.icu_in_at - interval '24' hour
        and orders.started_at < stays.ended_at
),

charted_weights as (
    select
        intervals.stay_key,
        intervals.started_at,
        {{ latest_number('weights.value', 'weights.measured_at') }} as weight_kg
    from intervals
    inner join {{ ref('int_stay_events') }} as weights
        on intervals.stay_key = weights.stay_key and intervals.started_at >= weights.measured_at
    where not intervals.is_per_kg and weights.variable = 'weight'
    group by intervals.stay_key, intervals.started_at
),

infusions as (
    {{ add_run_start('intervals', 'stay_key, drug', longest_gap_hours=0) }}
),

weighed_infusions as (
    select
        infusions.*,
        greatest(infusions.started_at, infusions.run_started_at + interval '1' hour) as counts_from,
        charted_weights.weight_kg as charted_weight_kg
    from infusions
    left join charted_weights
        on infusions.stay_key = charted_weights.stay_key and infusions.started_at = charted_weights.started_at
),

doses as (
    select
        *,
        {{ dose_per_kg('charted_weight_kg') }} as rate_mcg_kg_min
    from weighed_infusions
)

select
    stay_key,
    drug,
    started_at,
    ended_at,
    known_at,
    run_started_at,
    counts_from,
    rate,
    is_per_kg,
    order_weight_kg,
    is_in_mg,
    has_placeholder_weight,
    highest_mcg_kg_min,
    is_converted,
    is_volume,
    {{ is_mislabelled_as_mg('charted_weight_kg') }} as is_mislabelled,
    coalesce(rate_units_min > 1, rate_mcg_kg_min is null and {{ rate_per_kg('charted_weight_kg') }} is not null) as is_above_limit,
    rate_mcg_kg_min,
    -- A rate above 1 unit/min has the wrong unit, so it is unknown.
    case when rate_units_min <= 1 then rate_units_min end as rate_units_min,
    case when counts_from < ended_at then {{ get_hour_index('icu_in_at', 'counts_from') }} end as first_hour,
    cast(ceil({{ hours_between('icu_in_at', 'ended_at') }}) as integer) - 1 as last_hour
from doses
