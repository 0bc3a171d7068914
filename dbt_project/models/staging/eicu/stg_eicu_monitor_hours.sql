-- One row per stay, ICU hour and value from the monitor: the hour's median, dated at its last reading.
-- These values are unvalidated, and a line that is being flushed or zeroed would otherwise score as shock.
-- So a value that comes every five minutes needs three readings in the hour. Cuff pressures are often hourly.
{{ config(materialized='recorded_table', meta={'only_for': 'eicu'}) }}

{% set monitor_tables = {
    'vitalperiodic': (3, {
        'heartrate': 'heart_rate', 'sao2': 'spo2', 'respiration': 'respiratory_rate', 'etco2': 'etco2',
        'systemicsystolic': 'systolic_pressure', 'systemicdiastolic': 'diastolic_pressure', 'systemicmean': 'mean_arterial_pressure'
    }),
    'vitalaperiodic': (1, {
        'noninvasivesystolic': 'systolic_pressure', 'noninvasivediastolic': 'diastolic_pressure', 'noninvasivemean': 'mean_arterial_pressure'
    })
} %}

with hours as (
    {%- for table, (min_reading_count, variables) in monitor_tables.items() %}
    {%- for column, variable in variables.items() %}
    select
        '{{ variable }}' as code,
        patientunitstayid,
        max(observationoffset) as last_offset,
        {{ group_median(column) }} as value
    from {{ source('eicu', table) }}
    where {{ column }} is not null
    group by patientunitstayid, floor(observationoffset / 60)
    having count(*) >= {{ min_reading_count }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
)

select
    code,
    timeline_number,
    {{ get_eicu_timestamp('last_offset') }} as measured_at,
    value
from {{ join_eicu_timelines('hours') }} as medians
