{# A relation with the integer column `number`, from `lowest` to `highest`, both included. #}
{% macro generate_integers(lowest, highest) %}
    {{- adapter.dispatch('generate_integers', 'sepsis_warehouse')(lowest, highest) -}}
{% endmacro %}

{% macro default__generate_integers(lowest, highest) -%}
    (select cast(integers.number as integer) as number from range({{ lowest }}, {{ highest + 1 }}) as integers (number))
{%- endmacro %}

{% macro spark__generate_integers(lowest, highest) -%}
    (select cast(id as integer) as number from range({{ lowest }}, {{ highest + 1 }}))
{%- endmacro %}
