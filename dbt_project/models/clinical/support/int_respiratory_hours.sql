-- One row per stay and hour with a record of respiratory support, with the highest level of support in it:
-- 0 none, 1 oxygen, 2 high-flow oxygen, 3 non-invasive and 4 invasive ventilation.
-- An entry is carried forward until the next, for 8 hours at most unless ventilation was stated explicitly, as in int_blood_gases.
-- A ventilation procedure is an entry at its start, and ventilation does not expire before its recorded end.
-- Ventilation is invasive, unless it was named non-invasive or the absence of a tube was charted since the last sign of a tube.
-- A non-invasive procedure names all ventilation until its end, and that of the hour before it, since settings are charted on the hour.
with airway_events as (
    select
        events.stay_key,
        events.measured_at,
        max(case when events.variable = 'intubated' then texts.meaning = 'intubated' when events.variable = 'invasive_ventilation_procedure' then true end) as is_intubated,
        max(case when events.variable = 'non_invasive_ventilation_procedure' then true end) as starts_non_invasive,
        max(
            case
                when events.variable <> 'intubated'
                    then coalesce({{ procedure_end('events.measured_at', 'events.value') }}, events.measured_at + interval '8' hour)
            end
        ) as procedure_ends_at
    from {{ ref('int_stay_events') }} as events
    left join {{ ref('int_charted_texts') }} as texts on events.variable = texts.variable and events.charted_text = texts.charted_text
    where
        events.variable in ('intubated', 'invasive_ventilation_procedure', 'non_invasive_ventilation_procedure')
        and (events.variable <> 'intubated' or texts.meaning is not null)
    group by events.stay_key, events.measured_at
),

entries as (
    select
        ventilation.is_ventilated as is_charted_ventilated,
        ventilation.is_stated,
        ventilation.has_high_flow,
        ventilation.has_oxygen,
        airway_events.starts_non_invasive,
        airway_events.procedure_ends_at,
        coalesce(ventilation.stay_key, airway_events.stay_key) as stay_key,
        coalesce(ventilation.measured_at, airway_events.measured_at) as measured_at,
        coalesce(ventilation.is_ventilated, case when airway_events.procedure_ends_at is not null then true end) as is_ventilated,
        coalesce(airway_events.is_intubated, case when ventilation.has_tube then true end) as is_intubated,
        -- A device named "ventilator" implies a tube, but also drives a mask.
        case
            when ventilation.has_endotracheal_tube or airway_events.is_intubated then false
            when ventilation.has_mask or airway_events.starts_non_invasive then true
            when ventilation.has_tube then false
        end as is_mask_on
    from {{ ref('int_ventilation') }} as ventilation
    full join airway_events on ventilation.stay_key = airway_events.stay_key and ventilation.measured_at = airway_events.measured_at
),

states as (
    select
        stay_key,
        measured_at as started_at,
        lead(measured_at) over (partition by stay_key order by measured_at) as next_at,
        max(case when is_charted_ventilated is not null then measured_at end) over cumulative as charted_at,
        max(case when is_charted_ventilated then measured_at end) over cumulative as ventilated_at,
        max(procedure_ends_at) over cumulative as procedure_ends_at,
        {{ last_non_null('case when is_stated or not is_ventilated then is_ventilated end', 'cumulative') }} as is_stated_on,
        {{ last_non_null('case when is_ventilated then 4 when has_high_flow then 2 when has_oxygen then 1 when not is_ventilated then 0 end', 'cumulative') }} as level,
        -- A mask says nothing about ventilation that starts after a break. That there is no tube still does.
        coalesce(
            {{ last_non_null('case when is_mask_on is not null then is_mask_on when not is_ventilated then false end', 'cumulative') }}, false
        ) as is_mask_on,
        {{ last_non_null('is_intubated', 'cumulative') }} as is_intubated,
        {{ last_non_null('case when not is_ventilated then false else not is_mask_on end', 'cumulative') }} as has_tube_since_break,
        {{ last_non_null('case when not is_mask_on then measured_at when starts_non_invasive then procedure_ends_at end', 'cumulative') }} as non_invasive_until,
        min(case when starts_non_invasive then measured_at end) over (
            partition by stay_key order by measured_at desc rows between unbounded preceding and current row
        ) as next_non_invasive_at
    from entries
    window cumulative as (partition by stay_key order by measured_at rows between unbounded preceding and current row)
),

spans as (
    select
        stay_key,
        started_at,
        least(
            next_at,
            case
                when is_stated_on then charted_at + interval '25000' hour
                when level = 4 then greatest(ventilated_at + interval '8' hour, procedure_ends_at)
                else charted_at + interval '8' hour
            end
        ) as ended_at,
        case
            when level < 4 then level
            when is_mask_on or not is_intubated or non_invasive_until > started_at then 3
            when next_non_invasive_at <= started_at + interval '1' hour and not coalesce(has_tube_since_break, false) then 3
            else 4
        end as level
    from states
    where level is not null
)

select
    stay_key,
    hour,
    max(level) as level
from ({{ expand_to_hours('spans') }}) as hours
where ended_at > started_at
group by stay_key, hour
