-- One row per volume that went in or came out. CareVue charts a volume once it has been given.
select
    cast(itemid as string) as code,
    subject_id as patient_number,
    charttime as started_at,
    charttime as ended_at,
    amount as volume_ml,
    true as is_intake
from {{ source('mimic3', 'inputevents_cv') }}
where lower(amountuom) in ('ml', 'cc')

union all

{{ select_metavision_fluids('mimic3', source('mimic3', 'inputevents_mv'), '(coalesce(iserror, 0) = 1)', '(coalesce(error, 0) = 1)') }}
