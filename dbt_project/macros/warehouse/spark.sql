{#
    On Spark every table is a directory of Parquet files, SEPSIS_SPARK_DIR/SCHEMA/TABLE. `sepsis spark export` writes
    the raw tables there, and `sepsis spark import` reads the models back and checks their contracts.
#}
{% macro get_spark_directory(schema, name) -%}
    {%- set directory = [env_var('SEPSIS_SPARK_DIR', ''), schema, name] | join('/') -%}
    '{{ directory | replace('\\', '/') | replace("'", "\\'") }}'
{%- endmacro %}


{% macro write_parquet(schema, name, query) %}
    {{ return('insert overwrite directory ' ~ get_spark_directory(schema, name) ~ ' using parquet\n' ~ query) }}
{% endmacro %}


{# The table is external: dropping it leaves its files. #}
{% macro register_parquet(schema, name) %}
    {% do run_query('drop table if exists ' ~ schema ~ '.' ~ name) %}
    {% do run_query('create table ' ~ schema ~ '.' ~ name ~ ' using parquet location ' ~ get_spark_directory(schema, name)) %}
{% endmacro %}


{% materialization recorded_table, adapter='spark' %}
    {{ return(build_as_parquet()) }}
{% endmaterialization %}


{# Spark would plan and run a view anew for each model that reads it, so only the marts' views stay views. #}
{% materialization recorded_view, adapter='spark' %}
    {% if this.schema != 'marts' %}
        {{ return(build_as_parquet()) }}
    {% endif %}
    {% call statement('main') %}create or replace view {{ this }} as {{ sql }}{% endcall %}
    {{ return({'relations': [this.incorporate(type='view')]}) }}
{% endmaterialization %}


{% macro build_as_parquet() %}
    {% if is_source_missing() %}{{ return(skip_model()) }}{% endif %}
    {% call statement('main') %}{{ write_parquet(this.schema, this.identifier, 'select * from (\n' ~ sql ~ '\n)') }}{% endcall %}
    {% do register_parquet(this.schema, this.identifier) %}
    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmacro %}


{% macro prepare_spark() %}
    {% if not modules.re.match('/|\\w+:', env_var('SEPSIS_SPARK_DIR', '')) %}
        {% do exceptions.raise_compiler_error(
            'Set SEPSIS_SPARK_DIR to the absolute path of the directory that `sepsis spark export` wrote.'
        ) %}
    {% endif %}
    {% do run_query('create schema if not exists meta') %}
    {% do register_parquet('meta', 'sources') %}
    {% do register_parquet('meta', 'raw_tables') %}
    {% set loaded = ['dictionary'] + get_loaded_sources() | map(attribute='name') | list %}
    {% for schema, tables in graph.sources.values() | selectattr('source_name', 'in', loaded) | groupby('schema') %}
        {% do run_query('create schema if not exists ' ~ schema) %}
        {% for table in tables %}{% do register_parquet(schema, table.identifier) %}{% endfor %}
    {% endfor %}
    {% if flags.WHICH in ('run', 'build') %}{% do record_spark_run([]) %}{% endif %}
{% endmacro %}


{# What this run built, and with which options, so that nothing left by an earlier run is imported. #}
{% macro record_spark_run(results) %}
    {% set options, built = {}, [] %}
    {% for entry in get_loaded_sources(has_events=true) %}
        {% for name, value in resolve_options(entry).items() %}{% do options.update({entry.name ~ '.' ~ name: value}) %}{% endfor %}
    {% endfor %}
    {% for result in results if result.node.resource_type == 'model' and result.status == 'success' %}
        {% do built.append(result.node.schema ~ '.' ~ result.node.identifier) %}
    {% endfor %}
    {% set record = tojson({'options': options, 'built': built}) %}
    {% do run_query(write_parquet('meta', 'spark_run', 'select ' ~ quote_literal(record) ~ ' as record')) %}
{% endmacro %}
