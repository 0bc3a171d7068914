{# The rows of dictionary/variables.csv that are columns of a source's observations_hourly, in the file's order. #}
{% macro get_hourly_variables(has_events) %}
    {% set query %}
        select * from {{ source('dictionary', 'variables') }}
        where is_hourly {% if not has_events %} and challenge_column is not null {% endif %}
        order by position
    {% endset %}
    {{ return(run_query(query).rows if execute else []) }}
{% endmacro %}
