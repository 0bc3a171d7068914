-- One row per stay and ICU hour: SOFA, qSOFA and SIRS from the worst values of the last 24 hours.
select
    hours.stay_key,
    hours.hour,
    {{ add_hours('stays.icu_in_at', 'hours.hour + 1') }} as ended_at,
    hours.respiration,
    hours.coagulation,
    hours.liver,
    hours.cardiovascular,
    hours.cns,
    hours.renal,
    hours.sofa,
    hours.pao2_fio2_ratio,
    hours.is_ventilated,
    hours.platelets,
    hours.bilirubin,
    hours.mean_arterial_pressure,
    hours.dobutamine,
    hours.dopamine,
    hours.epinephrine,
    hours.norepinephrine,
    hours.gcs,
    hours.creatinine,
    hours.urine_ml_per_day,
    {{ qsofa('worst.respiratory_rate', 'worst.systolic_pressure', 'hours.gcs') }} as qsofa,
    {{ sirs(
        'worst.temperature', 'worst.heart_rate', 'worst.respiratory_rate', 'worst.paco2', 'worst.wbc', 'worst.bands'
    ) }} as sirs
from {{ ref('int_sofa_hours') }} as hours
inner join {{ ref('int_screening_hours') }} as worst on hours.stay_key = worst.stay_key and hours.hour = worst.hour
inner join {{ ref('int_stays') }} as stays on hours.stay_key = stays.stay_key
