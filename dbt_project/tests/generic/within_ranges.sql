{# Each column is NULL or within its range, which is [lowest, highest] or the name of a variable of the dictionary. #}
{% test within_ranges(model, ranges) %}
{%- for column, range in ranges.items() %}
select
    '{{ column }}' as column_name,
    cast(checked.{{ column }} as double) as value
from {{ model }} as checked
{%- if range is string %}
inner join {{ source('dictionary', 'variables') }} as plausible on plausible.variable = '{{ range }}'
where checked.{{ column }} not between plausible.lowest and plausible.highest
{%- else %}
where checked.{{ column }} not between {{ range[0] }} and {{ range[1] }}
{%- endif %}
{{ 'union all' if not loop.last }}
{%- endfor %}
{% endtest %}
