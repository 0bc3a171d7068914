-- One row per value recorded at a point in time. Every gas is named as an arterial one, but a PO2 under 40 mmHg is taken
-- to be venous: mixed venous samples are filed under the same name.
-- noqa: disable=AL03,LT11
{% set infections = '^sepsis|^pneumonia|^cellulitis|^cholangitis|^peritonitis|^meningitis|^encephalitis|^endocarditis|abscess|septic|respiratory infection' %}

with revisable as (
    select code, timeline_number, measured_at, known_at, charted_number, charted_text, superseded_at
    from {{ ref('stg_eicu_labs') }}
    union all
    select 'specimen_type', timeline_number, measured_at, known_at, null, case when code = 'paO2' and charted_number < 40 then 'venous' else 'arterial' end, superseded_at
    from {{ ref('stg_eicu_labs') }}
    where code in ('paO2', 'paCO2')
    union all
    select 'weight', timeline_number, measured_at, known_at, weight_kg, null, superseded_at
    from {{ ref('stg_eicu_weights') }}
),

unrevised as (
    select code, timeline_number, measured_at, known_at, charted_number, charted_text
    from {{ ref('stg_eicu_charting') }}
    union all
    select code, timeline_number, measured_at, measured_at as known_at, value, null
    from {{ ref('stg_eicu_monitor_hours') }}
    union all
    select code, timeline_number, measured_at, known_at, null, charted_text
    from {{ ref('stg_eicu_ventilation') }}
    union all
    select variable, timeline_number, measured_at, known_at, amount, null
    from {{ ref('stg_eicu_intake_output') }}
    where variable is not null and amount is not null
    union all
    select therapy, timeline_number, listed_at, listed_at as known_at, 1, null
    from {{ ref('stg_eicu_treatments') }}
    where therapy like '%setting' or therapy = 'antibacterial_treatment'
    union all
    -- A setting of 0 shows no dialysis, but does show that the hospital keeps the list that would name it.
    select 'renal_replacement_setting', timeline_number, {{ get_eicu_timestamp('min(treatmentoffset)') }}, {{ get_eicu_timestamp('min(treatmentoffset)') }}, 0, null
    from {{ select_eicu_rows('treatment') }} as treatment
    group by timeline_number, admission_minute
    union all
    -- The admission diagnosis has no time of entry, so it is known only after the stay.
    select 'admission_infection', timeline_number, {{ get_eicu_timestamp(0) }}, {{ get_eicu_timestamp('greatest(unitdischargeoffset, 0) + 1') }}, 1, null
    from {{ select_eicu_rows('patient') }} as patient
    where {{ matches_pattern('apacheadmissiondx', infections) }}
)

select
    code,
    timeline_number as patient_number,
    measured_at,
    known_at,
    cast(null as bigint) as sample_id,
    charted_number,
    charted_text,
    false as is_void,
    superseded_at
from (
    select * from revisable
    union all
    select *, cast(null as timestamp) from unrevised
) as events
