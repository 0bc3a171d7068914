{# SQL that the MIMIC releases share. Each select_metavision macro returns rows of one staging model. #}

{# Events: procedures, whose value is their duration in hours, and the inputs that show bladder irrigation. #}
{% macro select_metavision_events(release, procedures, inputs) -%}
{% for relation, amount in [(procedures, 'case when endtime > starttime then ' ~ hours_between('starttime', 'endtime') ~ ' end'), (inputs, 'amount')] -%}
select
    cast(itemid as string) as code,
    subject_id as patient_number,
    starttime as measured_at,
    greatest(starttime, storetime) as known_at,
    cast(null as bigint) as sample_id,
    {{ amount }} as charted_number,
    cast(null as string) as charted_text,
    {{ is_withdrawn_in_metavision() }} as is_void,
    cast(null as timestamp) as superseded_at
from {{ relation }}
{{ 'union all' if loop.first }}
{% endfor -%}
where cast(itemid as string) in ({{ select_irrigation_items(release) }})
{%- endmacro %}


{# The code of a row of outputevents. A void (40069, 226560) of 1 is a count of voids, and no volume. #}
{% macro get_output_code() -%}
    case when itemid in (40069, 226560) and value = 1 then 'unmeasured_urine' else cast(itemid as string) end
{%- endmacro %}


{% macro select_irrigation_items(release) -%}
    select items.item_id from {{ source('dictionary', 'items') }} as items
    where items.release = '{{ release }}' and items.variable = 'bladder_irrigation'
{%- endmacro %}


{% macro select_mapped_items(release) -%}
    select items.item_id from {{ source('dictionary', 'items') }} as items where items.release = '{{ release }}'
{%- endmacro %}


{% macro select_metavision_infusions(release, inputs) -%}
select
    cast(itemid as string) as code,
    subject_id as patient_number,
    starttime as started_at,
    endtime as ended_at,
    storetime as known_at,
    rate,
    rateuom as rate_unit,
    amount,
    patientweight as order_weight_kg,
    {{ is_withdrawn_in_metavision() }} as is_void
from {{ inputs }}
where cast(itemid as string) in ({{ select_mapped_items(release) }})
{%- endmacro %}


{# Fluids: every input that is a volume, every output, and what dialysis removed, which is in the bedside chart.
   Bladder irrigant that went in (227488) is filed among the outputs. #}
{% macro select_metavision_fluids(release, inputs, is_output_void='false', is_chart_void='false') -%}
select
    cast(itemid as string) as code,
    subject_id as patient_number,
    starttime as started_at,
    endtime as ended_at,
    case when lower(amountuom) = 'l' then amount * 1000 else amount end as volume_ml,
    true as is_intake
from {{ inputs }}
where lower(amountuom) in ('ml', 'l') and not {{ is_withdrawn_in_metavision() }}

union all

select cast(itemid as string), subject_id, charttime, charttime, value, itemid = 227488
from {{ source(release, 'outputevents') }}
where not {{ is_output_void }}

union all

select cast(itemid as string), subject_id, charttime, charttime, valuenum, false
from {{ source(release, 'chartevents') }}
where cast(itemid as string) in ('226457', '226499') and not {{ is_chart_void }}
{%- endmacro %}


{# Files with no date of death at all cannot tell who died after discharge. #}
{% macro has_death_dates(release) -%}
    (select count(registered.dod) > 0 from {{ source(release, 'patients') }} as registered)
{%- endmacro %}


{# Medications: the antibiotic doses that ICU nurses charted, all by vein or into the gut. #}
{% macro select_metavision_doses(release, inputs) -%}
select
    doses.subject_id as patient_number,
    doses.hadm_id as admission_number,
    items.label as drug,
    'PO/IV' as route,
    doses.starttime as started_at,
    doses.endtime as ended_at,
    true as is_timed,
    true as is_administration,
    'Administered' as event_name,
    {{ is_withdrawn_in_metavision() }} as is_void
from {{ inputs }} as doses
inner join {{ source('dictionary', 'items') }} as items on cast(doses.itemid as string) = items.item_id
where items.release = '{{ release }}' and items.variable = 'antibiotic'
{%- endmacro %}


{# A MetaVision order that was rewritten never ran as written, whatever its cancel reason says. #}
{% macro is_withdrawn_in_metavision() -%}
    (coalesce(statusdescription, '') = 'Rewritten' or coalesce(cancelreason, 0) > 0)
{%- endmacro %}


{# A relation with the hospital service that admitted each patient. #}
{% macro select_admitting_services(services) -%}
    (
        select hadm_id, service, service in ('CSURG', 'VSURG', 'TSURG') as is_surgical_service
        from (
            select
                hadm_id,
                {{ latest_value('curr_service', seconds_between('transfertime', "timestamp '2000-01-01'")) }} as service
            from {{ services }}
            where transfertime is not null
            group by hadm_id
        ) as earliest
    )
{%- endmacro %}
