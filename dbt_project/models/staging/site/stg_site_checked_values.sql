-- One row per value of an ICU patient that is checked against the patient's other values: volumes, and inputs of SOFA and shock.
-- A value whose `action` is `unresolved` has no number here, and may make its stay's label NULL.
-- A retrospective finding uses the patient's later values, so features must not see it. They read `number_as_charted`.
{{ config(materialized='recorded_table', meta={'only_for': 'site'}) }}

{% set columns = 'code, variable, known_unit, patient_number, is_other_form, measured_at, known_at, value, has_suffix, finding' %}

select
    {{ columns }},
    action,
    case when not is_repeated then checked_number end as number,
    case when is_retrospective then volumes.number end as number_as_charted
from {{ ref('stg_site_volume_checks') }} as volumes

union all

select
    {{ columns }},
    case when finding is not null then 'unresolved' end as action,
    case when finding is null then readings.number end as number,
    case when is_retrospective then readings.number end as number_as_charted
from {{ ref('stg_site_reading_checks') }} as readings
