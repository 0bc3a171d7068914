{#
    No two rows share these columns, and none of them is NULL unless it is `nullable`.
    A `normalised_column` is compared as the models match it, without case or punctuation.
#}
{% test grain(model, columns, nullable=[], normalised_column=none) %}
{%- set keys = [] %}
{%- for column in columns %}{% do keys.append(normalize_text(column) if column == normalised_column else column) %}{% endfor %}
select count(*) as row_count, {{ (keys + nullable) | join(', ') }}
from {{ model }}
group by {{ (keys + nullable) | join(', ') }}
having count(*) > 1{% for key in keys %} or {{ key }} is null{% endfor %}
{% endtest %}
