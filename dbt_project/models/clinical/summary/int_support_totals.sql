-- One row per ICU stay: its organ support, added up. A day is 24 hours from ICU admission, and counts if any hour of it does.
-- Where a hospital gives no dose for most stays on a vasopressor, the peak dose is NULL for all of its stays.
-- Otherwise it would be known mainly where it is 0.
{{ config(materialized='ephemeral') }}
{% set kinds = {
    'ventilation': "respiratory_support = 'invasive'", 'vasopressor': 'is_on_vasopressor', 'renal_replacement': 'is_on_renal_replacement'
} %}

with totals as (
    select
        stay_key,
        {%- for kind, is_on in kinds.items() %}
        cast(sum(case when {{ is_on }} then 1 when not {{ is_on }} then 0 end) as integer) as {{ kind }}_hours,
        case when count({{ is_on }}) > 0 then cast(count(distinct case when {{ is_on }} then floor(hour / 24) end) as integer) end as {{ kind }}_days,
        cast(count(distinct case when {{ is_on }} and hour < 28 * 24 then floor(hour / 24) end) as integer) as {{ kind }}_days_by_day_28,
        {%- endfor %}
        -- The hours without a vasopressor must not give a peak of 0 to a stay whose only rates are unknown.
        case
            when max(norepinephrine_equivalent) > 0 or count(norepinephrine_equivalent) = count(*) then max(norepinephrine_equivalent)
        end as peak_dose,
        max(kdigo_stage) as kdigo_stage_max
    from {{ ref('organ_support_hourly') }}
    group by stay_key
)

select
    totals.*,
    case
        when 2 * count(case when totals.vasopressor_hours > 0 then totals.peak_dose end) over hospitals
            >= count(case when totals.vasopressor_hours > 0 then 1 end) over hospitals
            then totals.peak_dose
    end as norepinephrine_equivalent_max
from totals
inner join {{ ref('core_stays') }} as stays on totals.stay_key = stays.stay_key
window hospitals as (partition by stays.source, stays.hospital)
