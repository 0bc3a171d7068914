{#
    A table or view, its published views and its rows of meta.models, all in one transaction. `predict`, `lineage` and
    the check for stale marts read those rows. A model's fingerprint covers its SQL, its configuration and its inputs'
    fingerprints, so `sepsis build` can skip a model whose fingerprint is unchanged.
#}
{% materialization recorded_table, adapter='duckdb' %}
    {{ return(sepsis_warehouse.build_and_record(this.incorporate(type='table'))) }}
{% endmaterialization %}


{% materialization recorded_view, adapter='duckdb' %}
    {{ return(sepsis_warehouse.build_and_record(this.incorporate(type='view'))) }}
{% endmaterialization %}


{% macro build_and_record(relation) %}
    {% if sepsis_warehouse.is_source_missing() %}{{ return(sepsis_warehouse.skip_model()) }}{% endif %}
    {% set stored_source = sepsis_warehouse.encode_has_events(model.config.meta.get('has_events')) %}
    {% set is_this_model = "model = '" ~ model.name ~ "' and source = '" ~ stored_source ~ "'" %}
    {% set built_from = "(select fingerprint from meta.inputs where source = '" ~ stored_source ~ "')" %}
    {% set views = sepsis_warehouse.get_published_views() if this.schema == 'marts' else {} %}
    {% set definition = [sql, views, model.config, model.description, model.columns, dbt_version] %}
    {% set query %}
        select
            md5(concat('{{ local_md5(tojson(definition, sort_keys=true)) }}', string_agg(fingerprint, '' order by relation))),
            to_json(coalesce(list(relation order by relation), [])),
            (select max(fingerprint) from meta.models where {{ is_this_model }}),
            {% if views %}(select count(*) from duckdb_views() where view_name = '{{ this.identifier }}' and schema_name in {{ views | list }}){% else %}0{% endif %}
        from (
            select relation, fingerprint from meta.models
            union all
            select '"' || replace(relation, '.', '"."') || '"', fingerprint from meta.raw_tables
        )
        where list_contains({{ sepsis_warehouse.get_input_relations(model) }}, relation)
    {% endset %}
    {% set fingerprint, inputs_json, stored_fingerprint, view_count = run_query(query).rows[0] %}
    {% set existing = load_cached_relation(this) %}

    {% if existing and view_count == views | length and fingerprint == stored_fingerprint and env_var('SEPSIS_SKIP_UNCHANGED', '') %}
        {% do run_query('update meta.models set built_from = ' ~ built_from ~ ' where ' ~ is_this_model) %}
        {% do store_raw_result('main', message='UNCHANGED', code='UNCHANGED', rows_affected=0) %}
        {{ return({'relations': [existing]}) }}
    {% endif %}

    {% do run_hooks(pre_hooks, inside_transaction=false) %}
    {% do run_hooks(pre_hooks) %}
    {% call statement('main') %}
        {% if existing %}drop {{ existing.type }} {{ existing }};{% endif %}
        {{ create_table_as(false, relation, sql) if relation.is_table else create_view_as(relation, sql) }};
        {{ sepsis_warehouse.build_publishing_statements(views) }}
        {% for schema, query in dict(views, **{this.schema: {'sql': sql, 'inputs': fromjson(inputs_json)}}).items() %}
            {% set name = sepsis_warehouse.quote_relation(schema, this.identifier) %}
            delete from meta.models where relation = '{{ name }}';
            insert into meta.models values (
                '{{ model.name }}', '{{ name }}', {{ sepsis_warehouse.quote_literal(query.sql) }},
                {{ query.inputs }}, '{{ stored_source }}', '{{ fingerprint }}', {{ built_from }}
            );
        {% endfor %}
    {% endcall %}
    {% do persist_docs(relation, model) %}
    {% do run_hooks(post_hooks) %}
    {% do adapter.commit() %}
    {% do run_hooks(post_hooks, inside_transaction=false) %}
    {{ return({'relations': [relation]}) }}
{% endmacro %}


{# The tables and views that a node depends on in dbt's graph. An ephemeral model is replaced by its own inputs. #}
{% macro get_input_relations(node) %}
    {% set relations = [] %}
    {% set parents = node.depends_on.nodes %}
    {% if node.config.meta.get('reads_all_raw_tables') %}
        {% set names = sepsis_warehouse.get_registered_sources(has_events=true) | map(attribute='name') | list %}
        {% set parents = parents + graph.sources.values() | selectattr('source_name', 'in', names) | map(attribute='unique_id') | list %}
    {% endif %}
    {% for unique_id in parents %}
        {% set parent = graph.nodes.get(unique_id) or graph.sources[unique_id] %}
        {% if parent.config.get('materialized') == 'ephemeral' %}
            {% do relations.extend(sepsis_warehouse.get_input_relations(parent)) %}
        {% else %}
            {% do relations.append(sepsis_warehouse.quote_relation(parent.schema, parent.get('alias') or parent.identifier)) %}
        {% endif %}
    {% endfor %}
    {# Declared by ref_or_existing. #}
    {% for key, relation in node.config.meta.items() if key.startswith('input_') %}{% do relations.append(relation) %}{% endfor %}
    {{ return(relations | unique | sort) }}
{% endmacro %}


{# How meta.models.source and meta.inputs.source store a model's `has_events`. #}
{% macro encode_has_events(has_events) %}
    {{ return({true: 'events', false: 'hourly', none: 'all'}[has_events]) }}
{% endmacro %}


{# A staging model that is not ephemeral names its source in `only_for`. #}
{% macro is_source_missing() %}
    {% set only_for = model.config.meta.get('only_for') %}
    {{ return(only_for and only_for not in sepsis_warehouse.get_loaded_sources() | map(attribute='name')) }}
{% endmacro %}


{% macro skip_model() %}
    {% do store_raw_result('main', message='NOT NEEDED', code='NOT NEEDED', rows_affected=0) %}
    {{ return({'relations': []}) }}
{% endmacro %}
