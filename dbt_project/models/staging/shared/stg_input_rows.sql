-- One row per source, input table, action and reason. A table's rows add up to those that were read from its files.
-- A published database's rows are unused if their item is not in the dictionary, or if their patient was never in an ICU.

{# Parsing must see this dependency, but an extract's tables exist only if one is loaded. #}
{% if not execute %}{% do ref('stg_site_input_rows') %}{% endif %}
{% set skipped_row_counts = {} %}
{% for relation, row_count in (run_query('select relation, rows_read - rows_kept from meta.raw_tables').rows if execute else []) %}
    {% do skipped_row_counts.update({relation: row_count}) %}
{% endfor %}

select cast(null as string) as source, cast(null as string) as source_table, cast(null as string) as action, cast(null as string) as reason, cast(0 as bigint) as row_count
where false

{% for event_source in get_loaded_sources(has_events=true) if execute %}
{%- if event_source.name == 'site' %}
union all
select 'site' as source, source_table, action, reason, row_count from {{ ref('stg_site_input_rows') }}
{%- else %}
{%- set tables = graph.sources.values() | selectattr('source_name', 'eq', event_source.name) | sort(attribute='name') %}
{%- set stays = tables | selectattr('config.meta.is_stays') | first %}
{%- for table in tables %}
{%- set id = ['subject_id', 'patientunitstayid', 'hadm_id'] | select('in', table.columns) | first %}
union all
select
    '{{ event_source.name }}' as source,
    '{{ table.name }}' as source_table,
    case when stays.id is null then 'unused' else 'kept' end as action,
    case when stays.id is null then '{{ "an admission" if id == "hadm_id" else "a patient" }} with no ICU stay' else 'passed to the clinical rules' end as reason,
    counts.row_count
from (select {{ id }} as id, count(*) as row_count from {{ source(event_source.name, table.name) }} group by {{ id }}) as counts
left join (select distinct {{ id }} as id from {{ source(event_source.name, stays.name) }}) as stays on counts.id = stays.id
{%- if skipped_row_counts.get(table.schema ~ '.' ~ table.name) %}
union all
select
    '{{ event_source.name }}' as source,
    '{{ table.name }}' as source_table,
    'unused' as action,
    'an item that is not in the dictionary' as reason,
    {{ skipped_row_counts[table.schema ~ '.' ~ table.name] }} as row_count
{%- endif %}
{%- endfor %}
{%- endif %}
{%- endfor %}
