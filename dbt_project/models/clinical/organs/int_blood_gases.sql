-- One row per stay and blood gas, with its PaO2/FiO2 ratio if it is arterial.
-- A gas takes its own FiO2, else the last one charted within 4 hours; room air is never assumed.
-- A PaO2 above the inspired oxygen pressure shows that this FiO2 is wrong, so the ratio is unknown.
-- A gas with no specimen type is arterial if its PO2 is 70 mmHg or more, which venous blood seldom reaches.
-- Ventilation lapses after 8 hours without a setting, unless it was stated explicitly.
with gases as (
    select
        events.stay_key,
        events.measured_at,
        events.sample_id,
        max(events.hour) as hour,
        case when count(events.known_hour) = count(*) then max(events.known_hour) end as known_hour,
        {{ aggregate_gas_columns() }}
    from {{ ref('int_stay_events') }} as events
    left join {{ ref('int_charted_texts') }} as texts
        on events.variable = texts.variable and events.charted_text = texts.charted_text
    where events.variable in ('specimen_type', '{{ get_gas_variables() | join("', '") }}')
    group by events.stay_key, events.measured_at, events.sample_id
),

settings as (
    select stay_key, measured_at, value as fio2, cast(null as boolean) as is_ventilated, false as is_stated
    from {{ ref('int_stay_events') }}
    where variable = 'fio2' and value is not null
    union all
    select stay_key, measured_at, null as fio2, is_ventilated, is_stated from {{ ref('int_ventilation') }}
)

select
    stay_key,
    measured_at,
    hour,
    known_hour,
    is_labelled_arterial,
    is_arterial,
    pao2,
    paco2,
    sao2,
    fio2,
    is_ventilated,
    pao2_fio2_ratio
from ({{ describe_gases('gases', 'settings', ['stay_key']) }}) as described
where coalesce(pao2, paco2, sao2) is not null
