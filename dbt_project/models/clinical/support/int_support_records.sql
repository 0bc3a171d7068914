-- One row per stay: which record types can be relied on for it. Where one cannot, its absence says nothing.
-- A type must be covered, and seen at least once in the hospital, since a small hospital can pass the tests of coverage by chance.
-- Shock needs vasopressors and lactate, and no unresolved record that could complete a pair of them.
{% set types = {
    'has_infusions': 'vasopressors', 'has_urine_output': 'urine', 'has_diagnoses': 'diagnoses',
    'has_medications': 'medications', 'has_cultures': 'cultures'
} %}

with recorded as (
    select
        stay_key,
        {%- for flag, record_type in types.items() %}
        max(record_type = '{{ record_type }}') as {{ flag }},
        {%- endfor %}
        max(record_type = 'lactate' and highest_value > 2) as has_high_lactate
    from {{ ref('int_stay_records') }}
    group by stay_key
),

uncovered as (
    select
        stay_key,
        {%- for flag, record_type in types.items() %}
        max(record_type in ('{{ record_type }}'{{ ", 'antibiotics'" if record_type == 'medications' }})) as {{ flag | replace('has_', 'lacks_') }},
        {%- endfor %}
        max(record_type = 'ventilation') as lacks_ventilation,
        max(record_type in ('lactate', 'sofa_labs')) as lacks_lactate
    from {{ ref('int_uncovered_stays') }}
    group by stay_key
),

unresolved as (
    select stay_key, max(reason = 'unresolved_value') as has_lactate, max(reason <> 'unresolved_value') as has_infusion
    from {{ ref('int_unresolved_scores') }}
    where may_hide_shock
    group by stay_key
),

stays as (
    select
        stays.stay_key,
        {%- for flag in types %}
        coalesce(max(recorded.{{ flag }}) over hospitals, false) and not coalesce(uncovered.{{ flag | replace('has_', 'lacks_') }}, false) as {{ flag }},
        {%- endfor %}
        max(respiratory.stay_key is not null) over hospitals and not coalesce(uncovered.lacks_ventilation, false) as has_respiratory_support,
        max(renal_replacement.stay_key is not null) over hospitals as has_renal_replacement,
        coalesce(
            uncovered.lacks_lactate
            or (unresolved.has_lactate and (recorded.has_infusions or unresolved.has_infusion))
            or (unresolved.has_infusion and recorded.has_high_lactate),
            false
        ) as may_hide_shock
    from {{ ref('core_stays') }} as stays
    left join recorded on stays.stay_key = recorded.stay_key
    left join uncovered on stays.stay_key = uncovered.stay_key
    left join unresolved on stays.stay_key = unresolved.stay_key
    left join (select distinct stay_key from {{ ref('int_respiratory_hours') }}) as respiratory on stays.stay_key = respiratory.stay_key
    left join (
        select distinct stay_key from {{ ref('int_stay_events') }}
        where variable in ('renal_replacement', 'renal_replacement_setting', 'renal_replacement_procedure')
    ) as renal_replacement on stays.stay_key = renal_replacement.stay_key
    window hospitals as (partition by stays.source, stays.hospital)
)

select
    stay_key,
    {%- for flag in types %}
    {{ flag }},
    {%- endfor %}
    has_respiratory_support,
    has_renal_replacement,
    has_infusions and not may_hide_shock as is_shock_evaluable
from stays
