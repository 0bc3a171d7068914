-- One row per stay, arterial blood gas, variable and version: the rule of int_blood_gases, applied to what was known in `known_hour`.
-- A gas is evaluated again in each hour in which a part of it, or a setting from before its draw, is stored or revised.
-- `respiration_points` are those of SOFA.
{% set sample = 'stay_key, drawn_at, sample_id' %}
{% set same_sample = '{0}.stay_key = {1}.stay_key and {0}.drawn_at = {1}.drawn_at and {0}.sample_id = {1}.sample_id' %}

with gas_values as (
    select stay_key, measured_at as drawn_at, coalesce(sample_id, -1) as sample_id, variable, value, charted_text, known_hour, superseded_hour
    from {{ ref('int_known_events') }}
    where variable in ('specimen_type', '{{ get_gas_variables() | join("', '") }}')
),

setting_events as (
    select
        events.stay_key,
        events.measured_at,
        events.known_hour,
        events.superseded_hour,
        case when events.variable = 'fio2' then events.value end as fio2,
        events.variable = 'ventilated' as is_stated,
        {{ ventilation_precedence('events.variable', 'events.value', 'texts.meaning') }} as precedence
    from {{ ref('int_known_events') }} as events
    left join {{ ref('int_charted_texts') }} as texts
        on events.variable = texts.variable and events.charted_text = texts.charted_text
    where events.variable in ('fio2', '{{ get_ventilation_variables() | join("', '") }}')
),

setting_entries as (
    select
        stay_key,
        measured_at,
        known_hour,
        superseded_hour,
        max(fio2) as fio2,
        max(is_stated) as is_stated,
        min(precedence) as precedence,
        coalesce(max(is_stated) or not {{ is_ventilated_by('precedence') }}, false) as sets_stated_ventilation
    from setting_events
    where fio2 is not null or precedence is not null
    group by stay_key, measured_at, known_hour, superseded_hour
),

-- Only ventilation that was stated explicitly, and what ends it, can matter after other entries have expired.
entries_with_expiry as (
    select
        *,
        max(is_stated) over (partition by stay_key)
        and max(sets_stated_ventilation) over (partition by stay_key, measured_at) as never_expires
    from setting_entries
),

context as (
    select
        samples.drawn_at,
        samples.sample_id,
        samples.first_known_hour,
        entries_with_expiry.*
    from (
        select {{ sample }}, min(known_hour) as first_known_hour from gas_values
        where variable = 'pao2'
        group by {{ sample }}
    ) as samples
    inner join entries_with_expiry on samples.stay_key = entries_with_expiry.stay_key and samples.drawn_at >= entries_with_expiry.measured_at
    where entries_with_expiry.never_expires or entries_with_expiry.measured_at >= samples.drawn_at - interval '{{ get_ventilation_lapse_hours() }}' hour
),

snapshots as (
    {%- for change in ['known_hour', 'superseded_hour'] %}
    select {{ sample }}, {{ change }} as hour from gas_values where {{ change }} is not null
    union distinct
    select {{ sample }}, {{ change }} as hour from context where {{ change }} > first_known_hour
    {{ 'union distinct' if not loop.last }}
    {%- endfor %}
),

gases as (
    select
        snapshots.stay_key,
        snapshots.drawn_at,
        snapshots.sample_id,
        snapshots.hour,
        snapshots.drawn_at as measured_at,
        {{ aggregate_gas_columns() }}
    from snapshots
    left join gas_values as events on {{ same_sample.format('snapshots', 'events') }} and {{ is_visible('events', 'snapshots.hour') }}
    left join {{ ref('int_charted_texts') }} as texts
        on events.variable = texts.variable and events.charted_text = texts.charted_text
    group by snapshots.stay_key, snapshots.drawn_at, snapshots.sample_id, snapshots.hour
),

settings as (
    select
        snapshots.stay_key,
        snapshots.drawn_at,
        snapshots.sample_id,
        snapshots.hour,
        context.measured_at,
        max(context.fio2) as fio2,
        {{ is_ventilated_by('context.precedence') }} as is_ventilated,
        max(context.is_stated) as is_stated
    from snapshots
    inner join context on {{ same_sample.format('snapshots', 'context') }}
    where {{ is_visible('context', 'snapshots.hour') }}
    group by snapshots.stay_key, snapshots.drawn_at, snapshots.sample_id, snapshots.hour, context.measured_at
),

readings as (
    select
        gas_results.stay_key,
        gas_results.drawn_at,
        gas_results.sample_id,
        gas_results.hour,
        outputs.variable,
        case
            when not gas_results.is_arterial then null
            {%- for variable in ['pao2', 'paco2', 'sao2'] %}
            when outputs.variable = '{{ variable }}' then gas_results.{{ variable }}
            {%- endfor %}
            else {{ sofa_respiration('gas_results.pao2_fio2_ratio', 'gas_results.is_ventilated') }}
        end as value
    from ({{ describe_gases('gases', 'settings', ['stay_key', 'drawn_at', 'sample_id', 'hour']) }}) as gas_results
    cross join (values ('pao2'), ('paco2'), ('sao2'), ('respiration_points')) as outputs (variable)
),

readings_with_previous as (
    select
        *,
        lag(value) over (partition by {{ sample }}, variable order by hour) as previous_value
    from readings
),

versions as (
    select
        *,
        lead(hour) over (partition by {{ sample }}, variable order by hour) as superseded_hour
    from readings_with_previous
    where value is distinct from previous_value
)

select
    stay_key,
    variable,
    value,
    drawn_at as measured_at,
    hour as known_hour,
    superseded_hour
from versions
where value is not null
