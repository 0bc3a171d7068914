-- One row per platelet count, bilirubin or creatinine of any patient, in or out of the ICU, in its last revision.
select
    patient_key,
    variable,
    measured_at,
    value
from {{ ref('int_events') }}
where variable in ('platelets', 'bilirubin', 'creatinine') and value is not null and superseded_at is null
