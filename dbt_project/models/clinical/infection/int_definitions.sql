-- One row per source and definition of sepsis: the options that built it, then each of sepsis_variants.
-- The views that read this table compute only the definitions that a query selects.
{% set option_names = [
    'cultures', 'paired_cultures', 'culture_to_antibiotic_hours', 'antibiotic_to_culture_hours', 'min_antibiotic_days',
    'min_antibiotic_doses', 'hours_before_suspicion', 'hours_after_suspicion', 'sofa_baseline', 'episodes', 'onset', 'admission_grace_hours',
    'score'
] %}

{% for event_source in get_loaded_sources(has_events=true) or get_registered_sources(has_events=true) %}
{{ 'union all' if not loop.first }}
{%- set built_options = dict(resolve_options(event_source), score='sofa') %}
{%- for variant in [{}] + var('sepsis_variants') %}
{%- set differences = [] %}
{%- for name, value in variant.items() if value != built_options[name] or name == 'definition' %}
{%- do differences.append(name ~ '=' ~ value) %}
{%- endfor %}
{%- if loop.first or differences %}
{%- set options = dict(get_default_options(event_source, variant.definition), score='sofa') if 'definition' in variant else dict(built_options, **variant) %}
{{ 'union all' if not loop.first }}
select
    '{{ event_source.name }}' as source,
    {{ loop.index0 }} as definition_id,
    '{{ differences | join(", ") or "as built" }}' as definition,
    {%- for name in option_names %}
    {{ format_option_literal(options[name]) }} as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endif %}
{%- endfor %}
{%- endfor %}
