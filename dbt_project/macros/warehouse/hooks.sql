{# Before `dbt run` or `dbt build`: check the options, read the raw files, and record both. #}
{% macro prepare_warehouse() %}
    {% if execute and flags.WHICH in ('run', 'build') %}
        {% if not sepsis_warehouse.get_given_sources() %}
            {% do exceptions.raise_compiler_error(
                'No source was given. Set at least one of SEPSIS_'
                ~ var('sepsis_schemas') | join('_DIR, SEPSIS_') | upper ~ '_DIR.'
            ) %}
        {% endif %}
        {% do sepsis_warehouse.check_options() %}
        {% if target.type == 'duckdb' %}
            {# Handled by sepsis_warehouse.warehouse.dbt_plugin. `sepsis spark import` fills the raw tables itself. #}
            {% if not env_var('SEPSIS_SKIP_LOADING', '') %}{% do run_query('call load_raw_files()') %}{% endif %}
            {% do sepsis_warehouse.record_options() %}
            {% do sepsis_warehouse.drop_retired_models() %}
            {% do sepsis_warehouse.create_published_schemas() %}
        {% endif %}
    {% endif %}
    {% if execute and target.type == 'spark' %}{% do sepsis_warehouse.prepare_spark() %}{% endif %}
{% endmacro %}


{#
    Drops the tables of models that the project no longer has, unless this run omits their sources.
    In warehouse format 1, meta.models.source is the name of a schema.
#}
{% macro drop_retired_models() %}
    {% set rebuilt = ['all'] %}
    {% for entry in sepsis_warehouse.get_given_sources() %}
        {% do rebuilt.extend([entry.schema, sepsis_warehouse.encode_has_events(entry.has_events)]) %}
    {% endfor %}
    {% set current = [] %}
    {% for node in graph.nodes.values() if node.resource_type == 'model' and node.package_name == 'sepsis_warehouse' %}
        {% for schema in [node.schema] + (['icu'] + var('sepsis_schemas') | list if node.schema == 'marts' else []) %}
            {% do current.append((node.name, sepsis_warehouse.quote_relation(schema, node.alias))) %}
        {% endfor %}
    {% endfor %}
    {% for name, relation, stored_source in run_query('select model, relation, source from meta.models').rows
        if stored_source in rebuilt and (name, relation) not in current %}
        {% set existing = adapter.get_relation(target.database, *relation.replace('"', '').split('.')) %}
        {% if existing %}{% do adapter.drop_relation(existing) %}{% endif %}
        {% do run_query('delete from meta.models where relation = ' ~ sepsis_warehouse.quote_literal(relation)) %}
    {% endfor %}
{% endmacro %}


{# After a run: log the build notes, which sepsis_warehouse.warehouse.dbt_plugin returns, and warn of stale models. #}
{% macro finish_run(results) %}
    {% if execute and flags.WHICH in ('run', 'build') and target.type == 'spark' %}
        {% do sepsis_warehouse.record_spark_run(results) %}
    {% elif execute and flags.WHICH in ('run', 'build') %}
        {% if not results | selectattr('status', 'in', ['error', 'skipped']) | list %}
            {% for row in run_query('call summarise_build()').rows %}{% do log(row[0], info=true) %}{% endfor %}
        {% endif %}
        {% set stale = run_query('select relation from meta.stale_models order by 1').columns[0].values() %}
        {% if stale %}
            {% do exceptions.warn(
                'These were built from other raw files or options; run `dbt run` with no selection: '
                ~ stale | join(', ')
            ) %}
        {% endif %}
    {% endif %}
{% endmacro %}


{% macro quote_literal(text) -%}
    '{{ text | string | replace("'", "''") }}'
{%- endmacro %}
