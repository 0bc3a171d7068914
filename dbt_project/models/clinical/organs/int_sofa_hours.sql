-- One row per stay and ICU hour: SOFA for the labels, with labs dated at their draw.
select
    stay_key,
    hour,
    respiration,
    coagulation,
    liver,
    cardiovascular,
    cns,
    renal,
    sofa,
    pao2_fio2_ratio,
    case
        when pao2_fio2_ratio is not null then coalesce(pao2_fio2_ratio = ventilated_ratio, false)
    end as is_ventilated,
    platelets,
    bilirubin,
    mean_arterial_pressure,
    dobutamine,
    dopamine,
    epinephrine,
    norepinephrine,
    gcs,
    creatinine,
    urine_ml_per_day
from {{ ref('int_sofa_scores') }}
