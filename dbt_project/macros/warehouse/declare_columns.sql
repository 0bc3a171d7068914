{#
    YAML cannot loop, so a model with generated columns lists only its hand-written ones there and declares the
    rest here as it compiles. From then on dbt treats both alike: in the contract, the comments and `dbt docs`.
    This edits dbt's node, which is no public interface; tests/dbt/marts/test_documentation.py guards it.
#}
{% macro declare_column(name, data_type, label, unit=none, note='', needs_events=false) %}
    {% if execute and model.resource_type == 'model' %}
        {% set declared = config.model.columns %}
        {% set description = label ~ (' (' ~ unit ~ ')' if unit else '') ~ note ~ '.' %}
        {% set column = {'name': name, 'data_type': data_type, 'description': description, 'meta': {'needs_events': needs_events}} %}
        {% do declared.update({name: (declared.values() | first).from_dict(column)}) %}
    {% endif %}
    {{ return('') }}
{% endmacro %}


{% macro declare_hourly_variables(has_events) %}
    {% for row in get_hourly_variables(has_events) %}
        {% set note = ', NULL where unknown' if row['kind'] == 'context' else ', NULL where not measured in this hour' %}
        {% do declare_column(row['variable'], 'double', row['label'], row['unit'], note) %}
    {% endfor %}
    {{ return('') }}
{% endmacro %}
