{#
    A source's options. Each is the dbt var SOURCE.NAME, SCHEMA.NAME or NAME, or else its default under the definition.
    A source that this run omits keeps the options that built it.
#}
{% macro resolve_options(entry) %}
    {% set stored = {} %}
    {% if execute and not entry.is_given and target.type == 'duckdb' %}
        {% for name, value in run_query("select name, value from meta.source_options where source = '" ~ entry.name ~ "'").rows %}
            {% do stored.update({name: value}) %}
        {% endfor %}
    {% endif %}
    {% set overrides = {} %}
    {% for name in var('sepsis_options') %}
        {% set value = stored.get(name) if stored else var(entry.name ~ '.' ~ name, var(entry.schema ~ '.' ~ name, var(name, none))) %}
        {% if value is not none %}{% do overrides.update({name: sepsis_warehouse.validate_option(name, value)}) %}{% endif %}
    {% endfor %}
    {{ return(dict(sepsis_warehouse.get_default_options(entry, overrides.get('definition')), **overrides)) }}
{% endmacro %}


{% macro get_default_options(entry, definition) %}
    {% set defaults = {} %}
    {% for name, option in var('sepsis_options').items() %}{% do defaults.update({name: option.default}) %}{% endfor %}
    {% set source_defaults = var('sepsis_schemas')[entry.schema].get('defaults', {}) %}
    {% do defaults.update(source_defaults) %}
    {% do defaults.update(var('sepsis_definitions').get(definition, {})) %}
    {% if source_defaults.get('cultures') == 'none' %}{% do defaults.update(cultures='none') %}{% endif %}
    {{ return(defaults) }}
{% endmacro %}


{% macro validate_option(name, value) %}
    {% set option = var('sepsis_options')[name] %}
    {% set text = value | string | lower %}
    {% if 'choices' in option %}
        {% for choice in option.choices if choice | string | lower == text %}
            {{ return(choice) }}
        {% endfor %}
        {% set expected = 'one of ' ~ option.choices | join(', ') | lower %}
    {% elif modules.re.fullmatch('[0-9]+', text) and text | int <= option.highest %}
        {{ return(text | int) }}
    {% else %}
        {% set expected = 'an integer from 0 to ' ~ option.highest %}
    {% endif %}
    {{ exceptions.raise_compiler_error("Option " ~ name ~ " cannot be '" ~ value ~ "'. Expected " ~ expected ~ ".") }}
{% endmacro %}


{# A relation with one row per source and a column for each of these options. #}
{% macro select_options(names) -%}
    (
        {%- for entry in get_loaded_sources(has_events=true) or get_registered_sources(has_events=true) %}
        {%- set options = resolve_options(entry) %}
        select '{{ entry.name }}' as source{% for name in names %}, {{ format_option_literal(options[name]) }} as {{ name }}{% endfor %}
        {{ 'union all' if not loop.last }}
        {%- endfor %}
    )
{%- endmacro %}


{% macro format_option_literal(value) -%}
    {{ "'" ~ value ~ "'" if value is string else value | lower }}
{%- endmacro %}


{# dbt ignores a var that no model reads, so a misspelt one would silently build the default. #}
{% macro check_options() %}
    {% set names = var('sepsis_options') | list %}
    {% set given = sepsis_warehouse.get_given_sources(has_events=true) %}
    {% set prefixes = (given | map(attribute='schema') | list + given | map(attribute='name') | list) | unique | list %}
    {# A project that installs this one as a package has vars of its own. #}
    {% for key in (invocation_args_dict.get('vars') or {}) if project_name == 'sepsis_warehouse' %}
        {% set prefix, _, name = key.rpartition('.') %}
        {% if name not in names %}
            {{ exceptions.raise_compiler_error("There is no option '" ~ name ~ "'. Use one of " ~ names | join(', ') ~ ".") }}
        {% elif prefix and prefix not in prefixes %}
            {{ exceptions.raise_compiler_error("The option '" ~ key ~ "' is for a source that this build is not given.") }}
        {% endif %}
    {% endfor %}
    {% for entry in given %}{% do sepsis_warehouse.resolve_options(entry) %}{% endfor %}
{% endmacro %}


{# Writes the options of the sources that this run is given to meta.source_options. #}
{% macro record_options() %}
    {% for entry in sepsis_warehouse.get_loaded_sources(has_events=true) if entry.is_given %}
        {% set statements %}
            delete from meta.source_options where source = '{{ entry.name }}';
            insert into meta.source_options values
            {% for name, value in sepsis_warehouse.resolve_options(entry).items() %}
                ('{{ entry.name }}', '{{ name }}', '{{ value | lower }}'),
            {% endfor %}
        {% endset %}
        {% do run_query(statements) %}
    {% endfor %}
{% endmacro %}
