-- One row per stay and version of its weight, dated at unit admission. The admission weight is used unless it is missing or
-- implausible, or unless the flowsheet and the discharge weight agree on a far different one that alone suits the height.
-- A replacement must be possible for the height, since some hospitals' flowsheets convert kilograms as if they were pounds.
-- It is known only from its own time, and a discharge weight only after the stay.
{{ config(materialized='recorded_table', meta={'only_for': 'eicu'}) }}

with plausible as (
    select lowest, highest from {{ source('dictionary', 'variables') }}
    where variable = 'weight'
),

stays as (
    select
        patient.*,
        case when patient.admissionweight between plausible.lowest and plausible.highest then patient.admissionweight end as admission_kg,
        case when patient.admissionheight between 120 and 230 then patient.admissionheight * patient.admissionheight / 10000 end as height_squared
    from {{ select_eicu_rows('patient') }} as patient
    cross join plausible
),

alternatives as (
    select
        patientunitstayid,
        1 as precedence,
        abs(intakeoutputoffset) as distance_minutes,
        cellvaluenumeric as weight_kg,
        greatest(intakeoutputoffset, intakeoutputentryoffset) as known_offset
    from {{ source('eicu', 'intakeoutput') }}
    where celllabel = 'Bodyweight (kg)'
    union all
    select patientunitstayid, 2 as precedence, 0 as distance_minutes, dischargeweight as weight_kg, unitdischargeoffset + 1 as known_offset
    from stays
    union all
    select
        stays.patientunitstayid,
        3 as precedence,
        stays.admission_minute - earlier.admission_minute as distance_minutes,
        earlier.admission_kg as weight_kg,
        0 as known_offset
    from stays
    inner join stays as earlier on stays.timeline_number = earlier.timeline_number and stays.admission_minute > earlier.admission_minute
),

ranked_alternatives as (
    select
        alternatives.*,
        row_number() over (
            partition by alternatives.patientunitstayid
            order by
                alternatives.precedence nulls last, alternatives.distance_minutes nulls last, alternatives.known_offset nulls last,
                alternatives.weight_kg nulls last
        ) as preference
    from alternatives
    inner join stays on alternatives.patientunitstayid = stays.patientunitstayid
    inner join plausible on alternatives.weight_kg between plausible.lowest and plausible.highest
    where coalesce(alternatives.weight_kg / nullif(stays.height_squared, 0) between 14 and 100, true)
),

replacements as (
    select
        stays.*,
        ranked_alternatives.weight_kg as replacement_kg,
        case
            when stays.admission_kg is null then greatest(ranked_alternatives.known_offset, 0)
            when
                ranked_alternatives.precedence = 1
                and abs(ranked_alternatives.weight_kg - stays.dischargeweight) <= 0.1 * ranked_alternatives.weight_kg
                and greatest(ranked_alternatives.weight_kg, stays.admission_kg) >= 1.5 * least(ranked_alternatives.weight_kg, stays.admission_kg)
                and ranked_alternatives.weight_kg / nullif(stays.height_squared, 0) between 18.5 and 40
                and stays.admission_kg / nullif(stays.height_squared, 0) not between 18.5 and 40
                then greatest(ranked_alternatives.known_offset, stays.unitdischargeoffset + 1)
        end as replaced_offset
    from stays
    left join ranked_alternatives on stays.patientunitstayid = ranked_alternatives.patientunitstayid and ranked_alternatives.preference = 1
)

select
    patientunitstayid,
    timeline_number,
    {{ get_eicu_timestamp(0) }} as measured_at,
    {{ get_eicu_timestamp(0) }} as known_at,
    admissionweight as weight_kg,
    {{ get_eicu_timestamp('case when admission_kg is not null then replaced_offset end') }} as superseded_at
from replacements
where admissionweight is not null

union all

select
    patientunitstayid,
    timeline_number,
    {{ get_eicu_timestamp(0) }} as measured_at,
    {{ get_eicu_timestamp('replaced_offset') }} as known_at,
    replacement_kg as weight_kg,
    cast(null as timestamp) as superseded_at
from replacements
where replacement_kg is not null and replaced_offset is not null
