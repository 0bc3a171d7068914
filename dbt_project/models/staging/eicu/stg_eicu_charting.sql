-- One row per value that staff charted, with the number that it starts with, as in "4-->(E4) spontaneous" or "60%".
-- It is known when it was entered. An examination's GCS counts if it could be scored.
-- A temperature is stored in both scales, and the Fahrenheit row counts only where there is no Celsius row.
{{ config(materialized='recorded_table', meta={'only_for': 'eicu'}) }}

{% set gcs_responses = {
    6: ['obeys simple commands', 'obeys commands'],
    5: ['localizes to noxious stimuli', 'localizes pain', 'oriented', 'clearly oriented/can indicate needs'],
    4: ['withdraws', 'withdraws from pain', 'confused', 'spontaneous', 'spontaneously'],
    3: ['abnormal flexion', 'inappropriate words', 'orientation/ability to communicate questionable', 'to speech', 'to voice'],
    2: ['abnormal extension', 'incomprehensible sounds', 'to pain'],
    1: ['flaccid', 'none', 'no response', 'clearly unresponsive']
} %}

with nursing as (
    select
        *,
        case when nursingchartcelltypevalname = 'Value' then nursingchartcelltypevallabel else nursingchartcelltypevalname end as code
    from {{ select_eicu_rows('nursecharting') }} as charting
),

celsius_times as (
    select distinct patientunitstayid, nursingchartoffset
    from {{ source('eicu', 'nursecharting') }}
    where nursingchartcelltypevalname = 'Temperature (C)' and nursingchartvalue is not null
),

examination_values as (
    select
        *,
        case
            when physicalexampath like '%/GCS/Eyes Score/%' then 'gcs_eye'
            when physicalexampath like '%/GCS/Motor Score/%' then 'gcs_motor'
            when physicalexampath like '%/GCS/Verbal Score/%' then 'gcs_verbal'
            when physicalexampath like '%/GCS/' || physicalexamvalue then 'gcs'
        end as code
    from {{ select_eicu_rows('physicalexam') }} as examinations
),

charted_values as (
    select code, timeline_number, admission_minute, nursingchartoffset as charted_offset, nursingchartentryoffset as entry_offset, nursingchartvalue as charted_text
    from nursing
    where code <> 'Temperature (F)'
    union all
    select nursing.code, nursing.timeline_number, nursing.admission_minute, nursing.nursingchartoffset, nursing.nursingchartentryoffset, nursing.nursingchartvalue
    from nursing
    left join celsius_times
        on nursing.patientunitstayid = celsius_times.patientunitstayid and nursing.nursingchartoffset = celsius_times.nursingchartoffset
    where nursing.code = 'Temperature (F)' and celsius_times.patientunitstayid is null
    union all
    select respchartvaluelabel, timeline_number, admission_minute, respchartoffset, respchartentryoffset, respchartvalue
    from {{ select_eicu_rows('respiratorycharting') }} as charting
    union all
    select cplgroup, timeline_number, admission_minute, cplitemoffset, cplitemoffset as entry_offset, cplitemvalue
    from {{ select_eicu_rows('careplangeneral') }} as plans
    union all
    select code, timeline_number, admission_minute, physicalexamoffset, physicalexamoffset as entry_offset, physicalexamvalue
    from examination_values
)

select
    code,
    timeline_number,
    {{ get_eicu_timestamp('charted_offset') }} as measured_at,
    {{ get_eicu_timestamp('greatest(charted_offset, entry_offset)') }} as known_at,
    coalesce(
        try_cast(charted_text as double),
        try_cast(regexp_extract(charted_text, '^([0-9.]+) ?(-->|%)', 1) as double),
        case
            when code not like '% Response' and code <> 'Eye Opening' then null
            {%- for points, responses in gcs_responses.items() %}
            when lower(trim(charted_text)) in ('{{ responses | join("', '") }}') then {{ points }}
            {%- endfor %}
        end
    ) as charted_number,
    case when try_cast(charted_text as double) is null then charted_text end as charted_text
from charted_values
where charted_text is not null and code is not null
