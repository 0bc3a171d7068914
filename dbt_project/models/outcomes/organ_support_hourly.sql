-- One row per stay and ICU hour: the most support in that hour, its fluids, and the KDIGO stage.
-- A creatinine's stage is carried forward until the next, and a urine output's for 13 hours at most, which is a long shift.
-- A patient on chronic dialysis has no stage. Fluids are unknown until the first is charted in the ICU.
{% set drugs = ['norepinephrine', 'epinephrine', 'dopamine', 'phenylephrine', 'vasopressin', 'angiotensin_ii', 'dobutamine', 'milrinone'] %}

with hours as (
    select
        grid.stay_key,
        grid.hour,
        case when records.has_infusions then coalesce(pressors.is_on_vasopressor, false) end as is_on_vasopressor,
        {%- for rate in ['norepinephrine_equivalent'] + drugs %}
        case when not records.has_infusions then null when pressors.stay_key is null then 0 else pressors.{{ rate }} end as {{ rate }},
        {%- endfor %}
        case case when records.has_respiratory_support then coalesce(respiratory.level, 0) end
            when 0 then 'none'
            when 1 then 'oxygen'
            when 2 then 'high_flow'
            when 3 then 'non_invasive'
            when 4 then 'invasive'
        end as respiratory_support,
        case when records.has_renal_replacement then coalesce(therapies.is_on_renal_replacement, false) end as is_on_renal_replacement,
        case when max(fluids.in_ml) over cumulative > 0 then coalesce(fluids.in_ml, 0) end as fluid_in_ml,
        case when records.has_urine_output and count(fluids.out_ml) over cumulative > 0 then coalesce(fluids.out_ml, 0) end as fluid_out_ml,
        coalesce(creatinine.stage, {{ last_non_null('creatinine.last_stage', 'cumulative') }}) as kdigo_creatinine_stage,
        case
            when records.has_urine_output and max(urine.hour) over cumulative > grid.hour - 13 then {{ last_non_null('urine.stage', 'cumulative') }}
        end as kdigo_urine_stage,
        coalesce(dialysis.is_chronic_dialysis, false) as is_chronic_dialysis
    from {{ ref('int_stay_hours') }} as grid
    inner join {{ ref('int_support_records') }} as records on grid.stay_key = records.stay_key
    left join {{ ref('int_chronic_dialysis') }} as dialysis on grid.stay_key = dialysis.stay_key
    left join {{ ref('int_pressor_hours') }} as pressors on grid.stay_key = pressors.stay_key and grid.hour = pressors.hour
    left join {{ ref('int_respiratory_hours') }} as respiratory on grid.stay_key = respiratory.stay_key and grid.hour = respiratory.hour
    left join {{ ref('int_therapy_hours') }} as therapies on grid.stay_key = therapies.stay_key and grid.hour = therapies.hour
    left join {{ ref('int_fluid_hours') }} as fluids on grid.stay_key = fluids.stay_key and grid.hour = fluids.hour and fluids.hour >= 0
    left join {{ ref('int_creatinine_stages') }} as creatinine on grid.stay_key = creatinine.stay_key and grid.hour = creatinine.hour
    left join {{ ref('int_urine_stages') }} as urine on grid.stay_key = urine.stay_key and grid.hour = urine.hour
    window cumulative as (partition by grid.stay_key order by grid.hour rows between unbounded preceding and current row)
)

select
    stay_key,
    hour,
    is_on_vasopressor,
    {%- for rate in ['norepinephrine_equivalent'] + drugs %}
    {{ rate }},
    {%- endfor %}
    respiratory_support,
    is_on_renal_replacement,
    fluid_in_ml,
    fluid_out_ml,
    case when not is_chronic_dialysis then kdigo_creatinine_stage end as kdigo_creatinine_stage,
    case when not is_chronic_dialysis then kdigo_urine_stage end as kdigo_urine_stage,
    case
        when not is_chronic_dialysis then greatest(kdigo_creatinine_stage, kdigo_urine_stage, case when is_on_renal_replacement then 3 end)
    end as kdigo_stage,
    {{ round_float_error('(sum(fluid_in_ml) over cumulative) - sum(fluid_out_ml) over cumulative') }} as fluid_balance_ml
from hours
where hour >= 0
window cumulative as (partition by stay_key order by hour rows between unbounded preceding and current row)
