{#
    A model in the schema `marts` holds all of its sources, under keys. It is published as a view in each source's
    schema, under that source's own ids, and as a view in `icu` with every source that has events.
#}

{# The `sql` and the `inputs` of each of this model's published views, by schema. #}
{% macro get_published_views() %}
    {% set loaded = sepsis_warehouse.get_loaded_sources(model.config.meta.get('has_events')) %}
    {% set views = {} %}
    {% for schema, entries in loaded | groupby('schema') + [('icu', loaded | selectattr('has_events') | list)] if entries %}
        {% do views.update({schema: sepsis_warehouse.build_published_view(schema, entries)}) %}
    {% endfor %}
    {{ return(views) }}
{% endmacro %}


{% macro build_published_view(schema, entries) %}
    {% set id_types = {} if schema == 'icu' else var('sepsis_schemas')[schema].id_types %}
    {% set mart = sepsis_warehouse.quote_relation('marts', this.identifier) %}
    {% set ids = '"core"."stays"' if entries[0].has_events else '"features"."int_file_stays"' %}
    {% set names = "'" ~ entries | map(attribute='name') | join("', '") ~ "'" %}
    {% set offset = entries[0].stay_offset %}
    {% set keys = model.columns | select('in', ['stay_key', 'case_stay_key']) | list %}
    {# An integer id is its key minus an offset. A text id is joined to the mart, or else to the mart's inputs. #}
    {% set is_integer = id_types.stay_id == 'bigint' %}
    {% set joins_inputs = id_types.stay_id == 'varchar' and model.config.meta.get('filters_by_stay') %}
    {% set joins_mart = keys and not is_integer and not joins_inputs %}
    {% set query %}
    select
        {%- for name in sepsis_warehouse.get_published_columns(schema) %}
        {%- set key = name | replace('stay_id', 'stay_key') %}
        {% if name == 'source' and keys %}stay_key_ids.source
        {%- elif key in keys and is_integer %}mart.{{ key }} - {{ offset }}
        {%- elif key in keys %}{{ key ~ '_ids.stay_id' if joins_mart else 'mart.' ~ key }}
        {%- elif name in ('patient_id', 'admission_id') %}cast(mart.{{ name }} as {{ id_types.get(name, 'varchar') }})
        {%- else %}mart.{{ name }}
        {%- endif %} as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ sepsis_warehouse.inline_with_stay_ids(ids, names) if joins_inputs else mart }} as mart
    {%- if keys and is_integer %}
    where mart.stay_key between {{ offset }} and {{ offset + sepsis_warehouse.get_key_span() - 1 }}
    {%- elif joins_mart %}
    {%- for key in keys %}
    inner join {{ ids }} as {{ key }}_ids on mart.{{ key }} = {{ key }}_ids.stay_key
    {%- endfor %}
    where stay_key_ids.source in ({{ names }})
    {%- elif 'source' in model.columns %}
    where mart.source in ({{ names if schema == 'icu' else "'" ~ schema ~ "'" }})
    {%- endif %}
    {% endset %}
    {% set inputs = sepsis_warehouse.get_input_relations(model) if joins_inputs else [mart] %}
    {{ return({'sql': query, 'inputs': (inputs + ([ids] if joins_mart or joins_inputs else [])) | sort}) }}
{% endmacro %}


{#
    This model's query, with text ids as the `stay_key` of its inputs. DuckDB pushes a filter on a partition column
    through window functions, but not one that comes from a join, so a join to the view would compute every stay.
    Jinja has no SQL parser. The replaced text is exactly what ref() rendered for each input in dbt's graph.
#}
{% macro inline_with_stay_ids(ids, source_names) %}
    {% set query = namespace(sql=sql) %}
    {% for input in sepsis_warehouse.get_input_relations(model) %}
        {% set with_ids -%}
            (
                select ids.stay_id as stay_key, keyed.* exclude (stay_key) from {{ input }} as keyed
                inner join {{ ids }} as ids on keyed.stay_key = ids.stay_key where ids.source in ({{ source_names }})
            )
        {%- endset %}
        {% set query.sql = query.sql | replace(input, with_ids) %}
    {% endfor %}
    {{ return('(' ~ query.sql ~ '\n)') }}
{% endmacro %}


{# The name and description of each of this model's columns in a published view. #}
{% macro get_published_columns(schema) %}
    {% set has_events = schema == 'icu' or var('sepsis_schemas')[schema].has_events %}
    {% set columns = {} %}
    {% if schema == 'icu' and ('stay_key' in model.columns or 'source' in model.columns) %}
        {% do columns.update(source='The database, such as mimic4. An id is unique only within its source.') %}
    {% endif %}
    {% for name, column in model.columns.items() if name != 'source' and (has_events or not column.meta.get('needs_events')) %}
        {% do columns.update({name | replace('stay_key', 'stay_id'): column.description}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# Runs before any model, since two transactions that create the same schema conflict. #}
{% macro create_published_schemas() %}
    {% for entry in sepsis_warehouse.get_loaded_sources() %}
        {% do run_query('create schema if not exists ' ~ entry.schema ~ ('; create schema if not exists icu' if entry.has_events else '')) %}
    {% endfor %}
{% endmacro %}


{% macro build_publishing_statements(views) %}
    {%- for schema, view in views.items() %}
    {%- set query = view.sql %}
    {#- DuckDB copies a view's query for each comment, so a long query goes into a separate view. #}
    {%- if model.config.meta.get('filters_by_stay') %}
    {%- set inner_view = 'features.' ~ this.identifier ~ '_of_' ~ schema %}
    create or replace view {{ inner_view }} as {{ query }};
    {%- set query = 'select * from ' ~ inner_view %}
    {%- endif %}
    create or replace view {{ schema }}.{{ this.identifier }} as {{ query }};
    comment on view {{ schema }}.{{ this.identifier }} is {{ sepsis_warehouse.quote_literal(model.description) }};
    {%- for name, description in sepsis_warehouse.get_published_columns(schema).items() %}
    comment on column {{ schema }}.{{ this.identifier }}.{{ name }} is '{{ description | replace("'", "''") }}';
    {%- endfor %}
    {%- endfor %}
{% endmacro %}
