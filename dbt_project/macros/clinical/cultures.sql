{# Whether a specimen of this kind shows suspicion under the option cultures. Blood always does. #}
{% macro is_qualifying_culture(kind, cultures_option) -%}
    ({{ kind }} = 'blood' or {{ cultures_option }} in ('all', {{ kind }}))
{%- endmacro %}
