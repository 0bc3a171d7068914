-- One row per definition, stay, episode and component: the last platelets, bilirubin or creatinine in the year before
-- the window opens. In the lowest baseline, its points are carried forward until the stay has its own measurement.
{{ config(materialized='recorded_view') }}

with labs as (
    select
        windows.definition_id,
        windows.stay_key,
        windows.episode_number,
        windows.score,
        labs.variable,
        case labs.variable when 'platelets' then 'coagulation' when 'bilirubin' then 'liver' else 'renal' end as component,
        {{ latest_number('labs.value', 'labs.measured_at') }} as value
    from {{ ref('int_episode_windows') }} as windows
    inner join {{ ref('int_sofa_labs') }} as labs
        on
            windows.patient_key = labs.patient_key
            and windows.opens_at > labs.measured_at
            and windows.opens_at - interval '365' day <= labs.measured_at
    where windows.sofa_baseline = 'lowest'
    group by windows.definition_id, windows.stay_key, windows.episode_number, windows.score, labs.variable
)

select
    labs.*,
    case
        when labs.score = 'sofa2' and labs.component = 'coagulation' then {{ sofa2_hemostasis('labs.value') }}
        when labs.score = 'sofa2' and labs.component = 'liver' then {{ sofa2_liver('labs.value') }}
        when labs.score = 'sofa2' then {{ sofa2_creatinine('labs.value') }}
        when labs.component = 'coagulation' then {{ sofa_coagulation('labs.value') }}
        when labs.component = 'liver' then {{ sofa_liver('labs.value') }}
        else {{ sofa_creatinine('labs.value') }}
    end as points,
    first_measurements.first_hour as replaced_in_hour
from labs
left join {{ ref('int_first_measurements') }} as first_measurements on labs.stay_key = first_measurements.stay_key and labs.component = first_measurements.component
