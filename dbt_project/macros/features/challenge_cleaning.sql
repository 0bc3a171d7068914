{# A challenge value in the dictionary's unit. Only FiO2 comes in two: a fraction or a percentage. #}
{% macro convert_challenge_value(variable) -%}
    {%- if variable['variable'] == 'fio2' -%}
        case when fio2 / 100 between {{ variable['lowest'] }} and {{ variable['highest'] }} then fio2 / 100 else fio2 end
    {%- else -%}
        {{ variable['variable'] }}
    {%- endif -%}
{%- endmacro %}


{% macro is_plausible_challenge_value(variable) -%}
    {{ convert_challenge_value(variable) }} between {{ variable['lowest'] }} and {{ variable['highest'] }}
{%- endmacro %}


{# The unit that each variable was converted from as it was read. Compiling needs no loaded files. #}
{% macro get_stated_units() %}
    {% set units = source('physionet', 'units') %}
    {% set lookup = "select 1 from duckdb_tables() where schema_name = 'raw_physionet' and table_name = 'units'" %}
    {% set is_loaded = execute and (target.type != 'duckdb' or run_query(lookup).rows) %}
    {% set stated_units = {} %}
    {% for row in (run_query('select variable, unit from ' ~ units).rows if is_loaded else []) %}
        {% do stated_units.update({row[0]: row[1]}) %}
    {% endfor %}
    {{ return(stated_units) }}
{% endmacro %}
