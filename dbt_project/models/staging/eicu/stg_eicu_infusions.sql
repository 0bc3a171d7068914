-- One row per charted rate, until the next. Its unit is in the brackets that end the drug's name. A rate of OFF is 0.
-- Many hospitals chart no vasopressor rates. So until an admission's first such rate, a vasopressor or inotrope also runs, at
-- an unknown rate, while the treatment list names it (12 hours at most) or a scheduled intravenous order does (24 hours at most).
-- An order is seldom stopped when the infusion is, and a single or as-needed one is often a bolus or never given.
{{ config(materialized='recorded_table', meta={'only_for': 'eicu'}) }}

with entries as (
    select
        *,
        {{ get_eicu_timestamp('infusionoffset') }} as started_at,
        case
            when {{ matches_pattern('drugrate', '^ *off') }} then 0
            else coalesce(try_cast(drugrate as double), try_cast(regexp_extract(drugrate, '^ *([0-9.]+)', 1) as double))
        end as rate
    from {{ select_eicu_rows('infusiondrug') }} as infusions
),

rate_intervals as (
    select
        *,
        {{ get_rate_end('started_at', 'timeline_number, drugname', 'rate') }} as ended_at
    from entries
    where rate is not null
),

drug_names as (
    select drugname as drug from entries
    union distinct
    select drug from {{ ref('stg_eicu_orders') }}
    union distinct
    select drug from {{ ref('stg_eicu_treatments') }}
),

pressor_names as (
    select drug_names.drug
    from drug_names
    left join {{ source('dictionary', 'items') }} as items on items.release = 'eicu' and drug_names.drug = items.item_id
    left join {{ select_pattern_matches('infusion', 'select drug from drug_names') }} as matched on drug_names.drug = matched.text
    inner join {{ source('dictionary', 'pressors') }} as pressors on coalesce(items.variable, matched.meaning) = pressors.drug
),

first_rates as (
    select timeline_number, min(started_at) as charted_from
    from rate_intervals
    where drugname in (select pressor_names.drug from pressor_names)
    group by timeline_number
),

unknown_rate_intervals as (
    select timeline_number, drug, listed_at as started_at, least(next_update_at, listed_at + interval '12' hour) as ended_at, listed_at as known_at
    from {{ ref('stg_eicu_treatments') }}
    union all
    select
        timeline_number,
        drug,
        started_at,
        least(ended_at, greatest(started_at, unit_admitted_at) + interval '24' hour) as ended_at,
        greatest(started_at, ordered_at) as known_at
    from {{ ref('stg_eicu_orders') }}
    where is_scheduled and not is_cancelled and ended_at > started_at and {{ matches_pattern('route', '(^|[^a-z])iv|intraven') }}
)

select
    rate_intervals.drugname as code,
    rate_intervals.timeline_number as patient_number,
    rate_intervals.started_at,
    rate_intervals.ended_at,
    cast(null as timestamp) as known_at,
    rate_intervals.rate,
    nullif(nullif(regexp_extract(rate_intervals.drugname, '[(]([^()]*)[)]$', 1), ''), 'Unknown') as rate_unit,
    cast(null as double) as amount,
    coalesce(try_cast(rate_intervals.patientweight as double), weights.weight_kg) as order_weight_kg,
    false as is_void
from rate_intervals
left join (
    select patientunitstayid, max(weight_kg) as weight_kg
    from {{ ref('stg_eicu_weights') }}
    where known_at = measured_at and superseded_at is null
    group by patientunitstayid
) as weights on rate_intervals.patientunitstayid = weights.patientunitstayid
where rate_intervals.rate <> 0 and rate_intervals.ended_at > rate_intervals.started_at

union all

select
    unknown_rate_intervals.drug as code,
    unknown_rate_intervals.timeline_number as patient_number,
    unknown_rate_intervals.started_at,
    least(unknown_rate_intervals.ended_at, first_rates.charted_from) as ended_at,
    min(unknown_rate_intervals.known_at) as known_at,
    cast(null as double) as rate,
    cast(null as string) as rate_unit,
    cast(1 as double) as amount,
    cast(null as double) as order_weight_kg,
    false as is_void
from unknown_rate_intervals
inner join pressor_names on unknown_rate_intervals.drug = pressor_names.drug
left join first_rates on unknown_rate_intervals.timeline_number = first_rates.timeline_number
where coalesce(unknown_rate_intervals.started_at < first_rates.charted_from, true)
group by unknown_rate_intervals.drug, unknown_rate_intervals.timeline_number, unknown_rate_intervals.started_at, unknown_rate_intervals.ended_at, first_rates.charted_from
