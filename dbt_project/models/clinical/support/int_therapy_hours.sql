-- One row per stay and hour with renal replacement, ECMO or mechanical support of the circulation.
-- A therapy that is stated to be on continues until it is stated to be off, and a procedure lasts until its recorded end.
-- A setting of its machine, other than 0, shows it for 4 hours: that is one session of dialysis, and bridges the gaps
-- in hourly charting. So does a procedure with no end.
-- ECMO supports the circulation too while its last charted configuration is veno-arterial.
{% set therapies = ['renal_replacement', 'ecmo', 'circulatory_support'] %}

with state_changes as (
    select
        events.stay_key,
        events.variable,
        events.measured_at as started_at,
        texts.meaning,
        lead(events.measured_at) over (
            partition by events.stay_key, events.variable order by events.measured_at, texts.meaning nulls last
        ) as next_at
    from {{ ref('int_stay_events') }} as events
    inner join {{ ref('int_charted_texts') }} as texts on events.variable = texts.variable and events.charted_text = texts.charted_text
    where
        events.variable in ('ecmo_configuration', '{{ therapies | join("', '") }}')
        and texts.meaning in ('on', 'off', 'venoarterial', 'venovenous')
),

spans as (
    select stay_key, variable as therapy, started_at, coalesce(next_at, started_at + interval '25000' hour) as ended_at
    from state_changes
    where meaning in ('on', 'venoarterial')
    union distinct
    select
        stay_key,
        replace(replace(variable, '_setting', ''), '_procedure', '') as therapy,
        measured_at as started_at,
        coalesce(
            case when variable like '%procedure' then {{ procedure_end('measured_at', 'value') }} end,
            measured_at + interval '4' hour
        ) as ended_at
    from {{ ref('int_stay_events') }}
    where variable in ('renal_replacement_procedure', '{{ therapies | join("_setting', '") }}_setting') and coalesce(value <> 0, true)
),

hours as (
    select
        stay_key,
        hour,
        {%- for therapy in therapies %}
        max(therapy = '{{ therapy }}') as is_on_{{ therapy }},
        {%- endfor %}
        max(therapy = 'ecmo_configuration') as is_venoarterial
    from ({{ expand_to_hours('spans') }}) as hourly_spans
    group by stay_key, hour
)

select
    stay_key,
    is_on_renal_replacement,
    is_on_ecmo,
    is_on_circulatory_support or (is_on_ecmo and is_venoarterial) as is_on_circulatory_support,
    hour
from hours
where is_on_renal_replacement or is_on_ecmo or is_on_circulatory_support
