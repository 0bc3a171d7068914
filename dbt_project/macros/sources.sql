{# The sources of `sepsis_schemas`, each with its schema and the offsets of its keys. `has_events=none` selects both kinds. #}
{% macro get_registered_sources(has_events=none) %}
    {% set key_span = sepsis_warehouse.get_key_span() %}
    {% set entries = [] %}
    {% for schema, settings in var('sepsis_schemas').items() if has_events in (none, settings.has_events) %}
        {% for name, number in settings.numbers.items() %}
            {% do entries.append({
                'name': name,
                'schema': schema,
                'has_events': settings.has_events,
                'is_given': env_var('SEPSIS_' ~ schema | upper ~ '_DIR', '') != '',
                'key_offset': number * key_span,
                'stay_offset': (settings.numbers.values() | min) * key_span,
            }) %}
        {% endfor %}
    {% endfor %}
    {{ return(entries) }}
{% endmacro %}


{# A key is an offset plus a source's own number for a stay, patient or admission, which is below this. #}
{% macro get_key_span() %}
    {{ return(10 ** 15) }}
{% endmacro %}


{# The sources whose SEPSIS_NAME_DIR is set in this run. #}
{% macro get_given_sources(has_events=none) %}
    {{ return(sepsis_warehouse.get_registered_sources(has_events) | selectattr('is_given') | list) }}
{% endmacro %}


{#
    The sources whose raw tables are loaded. Before any are, as when dbt parses or lints, all of them.
    If a run omits the sources with events, and they were built with `--only labels`, they do not count.
#}
{% macro get_loaded_sources(has_events=none) %}
    {% set names = run_query('select core_name from meta.sources').columns[0].values() | select | list if execute else [] %}
    {% set entries = sepsis_warehouse.get_registered_sources(has_events) %}
    {% if names and target.type == 'duckdb' and not sepsis_warehouse.is_enabled(has_events=true)
        and not run_query("select 1 from meta.models where model = 'observations_hourly'").rows %}
        {% set entries = entries | rejectattr('has_events') | list %}
    {% endif %}
    {{ return(entries | selectattr('name', 'in', names) | list if names else entries) }}
{% endmacro %}


{# Whether dbt_project.yml enables the models with this `has_events` in this run. #}
{% macro is_enabled(has_events) %}
    {% set given = sepsis_warehouse.get_given_sources() %}
    {{ return(not given or has_events is none or has_events in given | map(attribute='has_events')) }}
{% endmacro %}


{# The union of one staging model of every source with events. #}
{% macro union_sources(concept) -%}
    (
        {%- for entry in get_loaded_sources(has_events=true) or get_registered_sources(has_events=true) %}
        select
            '{{ entry.name }}' as source,
            cast({{ entry.key_offset }} as bigint) as key_offset,
            cast({{ entry.stay_offset }} as bigint) as stay_offset,
            *
        from {{ ref('stg_' ~ entry.name ~ '_' ~ concept) }}
        {{ 'union all' if not loop.last }}
        {%- endfor %}
    )
{%- endmacro %}


{#
    Like ref(), for a model that is disabled when a run omits its sources. Its existing table is then read.
    A disabled model is not in dbt's graph, so the dependency is also declared in `meta`, for get_input_relations.
#}
{% macro ref_or_existing(schema, name, has_events) %}
    {% set relation = sepsis_warehouse.quote_relation(schema, name) %}
    {% if not execute %}{% do config(meta={'input_' ~ name: relation}) %}{% endif %}
    {{ return(ref(name) if is_enabled(has_events) else relation) }}
{% endmacro %}


{% macro list_relation_columns(relation) %}
    {{ return(run_query('select * from ' ~ relation ~ ' limit 0').column_names if execute else []) }}
{% endmacro %}


{# A relation for counting by source and by schema at once. Each `name` is one of these, and has a row for each `source` in it. #}
{% macro select_source_groups(has_events=true) -%}
    (
        select distinct * from (
            values
            {%- for entry in get_loaded_sources(has_events) or get_registered_sources(has_events) %}
            ('{{ entry.name }}', '{{ entry.name }}', {{ entry.has_events | lower }}),
            ('{{ entry.schema }}', '{{ entry.name }}', {{ entry.has_events | lower }}){{ ',' if not loop.last }}
            {%- endfor %}
        ) as memberships (name, source, has_events)
    )
{%- endmacro %}
