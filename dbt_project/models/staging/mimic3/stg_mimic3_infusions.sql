-- One row per interval in which a drug ran at one rate.
-- CareVue charts rates about hourly: each holds until the next entry for that item, for 4 hours at most.
-- It charts amounts in rows of their own. One with no rate in the 4 hours before holds in the same way.
with carevue_entries as (
    select
        subject_id,
        itemid,
        charttime,
        storetime,
        rateuom,
        amount,
        case when stopped = 'Stopped' or stopped like 'D/C%' then 0 else rate end as rate
    from {{ source('mimic3', 'inputevents_cv') }}
    where cast(itemid as string) in ({{ select_mapped_items('mimic3') }})
),

with_last_rate as (
    select
        *,
        max(case when rate is not null then charttime end) over (
            partition by subject_id, itemid order by charttime nulls last
            range between unbounded preceding and current row
        ) as last_rate_at
    from carevue_entries
),

carevue_intervals as (
    select
        *,
        -- Of two entries at one time, the higher comes last and so is the one that lasts.
        lead(charttime) over (
            partition by subject_id, itemid order by charttime nulls last, rate, amount nulls last
        ) as next_charttime
    from with_last_rate
    where rate is not null or (amount is not null and coalesce(last_rate_at <= charttime - interval '4' hour, true))
)

select
    cast(itemid as string) as code,
    subject_id as patient_number,
    charttime as started_at,
    least(next_charttime, charttime + interval '4' hour) as ended_at,
    storetime as known_at,
    rate,
    rateuom as rate_unit,
    amount,
    cast(null as double) as order_weight_kg,
    false as is_void
from carevue_intervals
where coalesce(rate, amount) <> 0 and (next_charttime is null or next_charttime > charttime)

union all

{{ select_metavision_infusions('mimic3', source('mimic3', 'inputevents_mv')) }}
