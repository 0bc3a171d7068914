-- One row per drug order, or charted infusion. eICU has no record of single doses.
select
    timeline_number as patient_number,
    timeline_number as admission_number,
    drug,
    route,
    started_at,
    ended_at,
    true as is_timed,
    false as is_administration,
    cast(null as string) as event_name,
    is_cancelled as is_void
from {{ ref('stg_eicu_orders') }}

union all

-- Infusions alone must not count as the medication record of a hospital that sends none.
select
    timeline_number as patient_number,
    timeline_number as admission_number,
    drugname as drug,
    'IV' as route,
    {{ get_eicu_timestamp('infusionoffset') }} as started_at,
    {{ get_eicu_timestamp('infusionoffset') }} as ended_at,
    true as is_timed,
    true as is_administration,
    'Administered' as event_name,
    false as is_void
from {{ select_eicu_rows('infusiondrug') }} as infusions
where try_cast(drugrate as double) > 0 and timeline_number in (select orders.timeline_number from {{ ref('stg_eicu_orders') }} as orders)
