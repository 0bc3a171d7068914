-- One row per stay, ICU hour and component of SOFA, with its input values as text.
-- `measured_points` are those of the component's own measurement, without infusions or urine, and NULL if it has none.
{{ config(materialized='recorded_view') }}

select
    stay_key,
    hour,
    'respiration' as component,
    respiration as points,
    case when pao2_fio2_ratio is not null then respiration end as measured_points,
    concat_ws(', ', {{ format_measurement('PaO2/FiO2', 'pao2_fio2_ratio', 'mmHg') }}, case when is_ventilated then 'ventilated' end) as measurements
from {{ ref('int_sofa_hours') }}

union all

select
    stay_key,
    hour,
    'coagulation' as component,
    coagulation as points,
    case when platelets is not null then coagulation end as measured_points,
    {{ format_measurement('platelets', 'platelets', '×10³/µL') }} as measurements
from {{ ref('int_sofa_hours') }}

union all

select
    stay_key,
    hour,
    'liver' as component,
    liver as points,
    case when bilirubin is not null then liver end as measured_points,
    {{ format_measurement('bilirubin', 'bilirubin', 'mg/dL') }} as measurements
from {{ ref('int_sofa_hours') }}

union all

select
    stay_key,
    hour,
    'cardiovascular' as component,
    cardiovascular as points,
    {{ sofa_pressure('mean_arterial_pressure') }} as measured_points,
    concat_ws(
        ', ',
        {{ format_measurement('MAP', 'mean_arterial_pressure', 'mmHg') }},
        {{ format_measurement('dobutamine', 'dobutamine', 'µg/kg/min') }},
        {{ format_measurement('dopamine', 'dopamine', 'µg/kg/min') }},
        {{ format_measurement('epinephrine', 'epinephrine', 'µg/kg/min') }},
        {{ format_measurement('norepinephrine', 'norepinephrine', 'µg/kg/min') }},
        case
            when cardiovascular > 1 and coalesce(dobutamine, dopamine, epinephrine, norepinephrine) is null
                then 'an infusion of unknown rate per kg'
        end
    ) as measurements
from {{ ref('int_sofa_hours') }}

union all

select
    stay_key,
    hour,
    'cns' as component,
    cns as points,
    case when gcs is not null then cns end as measured_points,
    {{ format_measurement('GCS', 'gcs') }} as measurements
from {{ ref('int_sofa_hours') }}

union all

select
    stay_key,
    hour,
    'renal' as component,
    renal as points,
    {{ sofa_creatinine('creatinine') }} as measured_points,
    concat_ws(
        ', ', {{ format_measurement('creatinine', 'creatinine', 'mg/dL') }}, {{ format_measurement('urine', 'urine_ml_per_day', 'mL/day') }}
    ) as measurements
from {{ ref('int_sofa_hours') }}
