{# Schema names are what analysts type, so dbt's target prefix is omitted. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ custom_schema_name or target.schema }}
{%- endmacro %}


{# Model names must be unique across schemas: the model core_stays is the table core.stays. #}
{% macro generate_alias_name(custom_alias_name, node) -%}
    {{ custom_alias_name or modules.re.sub('^(core|physionet)_', '', node.name) }}
{%- endmacro %}


{#
    Compiled SQL and views name no database. Other clients name the database after its file, so a view of
    "warehouse"."marts"."stays" would fail in any file but warehouse.duckdb. tests/warehouse/test_building.py renames one.
#}
{% macro ref() %}
    {{ return(builtins.ref(*varargs, **kwargs).include(database=false)) }}
{% endmacro %}


{% macro source(source_name, table_name) %}
    {{ return(builtins.source(source_name, table_name).include(database=false)) }}
{% endmacro %}


{# A relation as ref() renders it on DuckDB, and as meta.models stores it. #}
{% macro quote_relation(schema, name) %}
    {{ return(adapter.quote(schema) ~ '.' ~ adapter.quote(name)) }}
{% endmacro %}
