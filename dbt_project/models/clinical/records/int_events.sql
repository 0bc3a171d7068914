-- One row per raw value or note. `value` is in its variable's unit, and NULL if implausible or marked as an error.
-- A value that is plausible only in the variable's other unit (100.4 as Celsius, 0.6 as percent) is read in that unit.
{{ config(materialized='recorded_view') }}

with parsed as (
    select
        events.patient_key,
        events.measured_at,
        events.known_at,
        events.sample_id,
        events.charted_number,
        events.charted_text,
        events.is_void,
        events.superseded_at,
        rules.*,
        coalesce(events.charted_number, {{ parse_reported_limit('events.charted_text') }}) as number
    from {{ ref('core_events') }} as events
    inner join {{ ref('int_item_rules') }} as rules on events.source = rules.source and events.code = rules.code
),

converted as (
    select
        *,
        case
            when factor is null then number
            else {{ round_float_error('(number + shift) * factor') }}
        end as value_from_stated_unit,
        case
            when other_factor is not null then {{ round_float_error('(number + other_shift) * other_factor') }}
        end as value_from_other_unit
    from parsed
)

select
    source,
    patient_key,
    code,
    variable,
    measured_at,
    known_at,
    sample_id,
    charted_number,
    charted_text,
    is_void,
    superseded_at,
    case
        when is_void then null
        when lowest is null or value_from_stated_unit between lowest and highest then value_from_stated_unit
        when value_from_other_unit between lowest and highest then value_from_other_unit
    end as value,
    case
        when is_void then 'marked as an error'
        when measured_at is null then 'no time'
        when patient_key is null then 'no patient'
        when lowest is null then null
        when number is null and regexp_extract(charted_text, '^[0-9]', 0) <> '' then 'a number that cannot be used'
        when number is null then 'not a number'
        when value_from_stated_unit between lowest and highest or value_from_other_unit between lowest and highest then null
        else 'outside the plausible range'
    end as dropped_because,
    case
        when value_from_stated_unit not between lowest and highest then 'charted as ' || unit || ' but read as ' || other_unit
        when factor <> 1 then 'converted from ' || unit
        when charted_number is null and lowest is not null then 'reported as a limit, which is taken as the value'
    end as converted_because
from converted
