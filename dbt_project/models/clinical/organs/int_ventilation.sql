-- One row per stay and time at which the chart says whether there is positive pressure, invasive or not.
-- Where entries with the same time disagree, the first of these decides:
--   1. an extubation says that there is none;
--   2. a BiPAP or CPAP mask says that there is, since oxygen is often given beside it;
--   3. a plain oxygen device says that there is none, as with a T-piece on an endotracheal tube;
--   4. a ventilator setting or mode, or an endotracheal tube, says that there is.
-- The variable `ventilated` states it explicitly, and its value is carried forward until another entry ends it.
{{ config(materialized='recorded_view') }}

with entries as (
    select
        events.stay_key,
        events.measured_at,
        events.variable = 'ventilated' as is_stated,
        case
            when events.variable = 'non_invasive_setting' then 'mask'
            when texts.meaning in ('plain_oxygen', 'positive_pressure_device', 'ventilated') then texts.device
        end as device,
        texts.meaning = 'plain_oxygen' as is_plain_oxygen,
        texts.meaning = 'ventilated' and events.variable in ('oxygen_device', 'airway_event') as is_airway,
        {{ ventilation_precedence('events.variable', 'events.value', 'texts.meaning') }} as precedence
    from {{ ref('int_stay_events') }} as events
    left join {{ ref('int_charted_texts') }} as texts
        on events.variable = texts.variable and events.charted_text = texts.charted_text
    where events.variable in ('{{ get_ventilation_variables() | join("', '") }}')
)

select
    stay_key,
    measured_at,
    {{ is_ventilated_by('precedence') }} as is_ventilated,
    max(is_stated) as is_stated,
    max(device = 'mask') as has_mask,
    max(device = 'tube') as has_tube,
    max(device = 'tube' and is_airway) as has_endotracheal_tube,
    max(device = 'high_flow') as has_high_flow,
    max(is_plain_oxygen and coalesce(device, 'oxygen') <> 'room_air') as has_oxygen
from entries
where precedence is not null
group by stay_key, measured_at
