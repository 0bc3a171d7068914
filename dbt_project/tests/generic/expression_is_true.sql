{# The condition is false in no row. #}
{% test expression_is_true(model, condition) %}
select * from {{ model }} where not ({{ condition }})
{% endtest %}
