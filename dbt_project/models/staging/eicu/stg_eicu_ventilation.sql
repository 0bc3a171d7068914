-- One row per sign of ventilation in respiratoryCare or the treatment list. Their times are imprecise and they outlast extubation,
-- so they count only until the admission's first ventilator setting, oxygen device or care plan for ventilation.
with first_entries as (
    select
        charting.timeline_number,
        min(charting.measured_at) as charted_from
    from {{ ref('stg_eicu_charting') }} as charting
    inner join {{ source('dictionary', 'items') }} as items on items.release = 'eicu' and charting.code = items.item_id
    where items.variable in ('ventilator_setting', 'non_invasive_setting', 'ventilator_mode', 'oxygen_device', 'airway_event', 'ventilated')
    group by charting.timeline_number
),

care as (
    select * from {{ select_eicu_rows('respiratorycare') }} as care
),

reported_periods as (
    select timeline_number, admission_minute, respcarestatusoffset, ventstartoffset as start_offset, cast(null as integer) as end_offset
    from care
    union all
    select timeline_number, admission_minute, respcarestatusoffset, priorventstartoffset as start_offset, nullif(priorventendoffset, 0) as end_offset
    from care
),

periods as (
    select
        timeline_number,
        -- Ventilation that began on the ward must still be in a stay's look-back.
        {{ get_eicu_timestamp('greatest(start_offset, -23 * 60)') }} as started_at,
        {{ get_eicu_timestamp('greatest(start_offset, min(respcarestatusoffset))') }} as start_known_at,
        {{ get_eicu_timestamp('max(end_offset)') }} as ended_at,
        {{ get_eicu_timestamp('min(case when end_offset is not null then greatest(end_offset, respcarestatusoffset) end)') }} as end_known_at
    from reported_periods
    where start_offset <> 0
    group by timeline_number, admission_minute, start_offset
),

-- `started_at` is the start of the period that a sign belongs to, so that a period's end is kept with its start.
ventilation_events as (
    select timeline_number, 'ventilated' as code, started_at, started_at as measured_at, start_known_at as known_at, 'on' as charted_text
    from periods
    where coalesce(ended_at > started_at, true)
    union all
    select timeline_number, 'ventilated' as code, started_at, ended_at as measured_at, end_known_at as known_at, 'off' as charted_text
    from periods
    where ended_at > started_at
    union all
    select
        timeline_number,
        'oxygen_device' as code,
        listed_at as started_at,
        listed_at as measured_at,
        listed_at as known_at,
        case when therapy = 'invasive_ventilation' then 'ventilator' else 'BiPAP' end as charted_text
    from {{ ref('stg_eicu_treatments') }}
    where therapy in ('invasive_ventilation', 'non_invasive_ventilation')
)

select
    ventilation_events.code,
    ventilation_events.timeline_number,
    ventilation_events.measured_at,
    greatest(ventilation_events.measured_at, ventilation_events.known_at) as known_at,
    ventilation_events.charted_text
from ventilation_events
left join first_entries on ventilation_events.timeline_number = first_entries.timeline_number
where coalesce(ventilation_events.started_at < first_entries.charted_from, true)
