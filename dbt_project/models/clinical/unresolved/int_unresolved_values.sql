-- One row per input of SOFA or shock that has a number which cannot be used, or that belongs to an unidentified patient.
-- A zero, or an FiO2 that is no flow in L/min either, is no measurement. Nor does text such as "haemolysed".
select
    source,
    patient_key,
    variable,
    measured_at
from {{ ref('int_events') }}
where
    variable in ('platelets', 'bilirubin', 'creatinine', 'lactate', 'pao2', 'fio2', 'gcs', 'gcs_eye', 'gcs_verbal', 'gcs_motor')
    and superseded_at is null
    and (
        dropped_because in ('no time', 'no patient', 'a number that cannot be used')
        or (dropped_because = 'outside the plausible range' and charted_number > 0 and (variable <> 'fio2' or charted_number < 20))
    )
