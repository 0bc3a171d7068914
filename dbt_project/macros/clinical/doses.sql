{#
    A row of int_pressor_rates in µg/kg/min, given the weight that was charted for it. The order's own weight takes precedence.
    A rate labelled in mg is read in µg if it would be above the drug's limit, or if it is per kg with a weight of 1.
    A dose that is still above the limit is unknown.
#}
{% macro dose_per_kg(charted_weight_kg) -%}
    {%- set dose = round_float_error(
        rate_per_kg(charted_weight_kg) ~ ' * case when ' ~ is_mislabelled_as_mg(charted_weight_kg) ~ ' then 0.001 else 1 end'
    ) -%}
    case when {{ dose }} <= highest_mcg_kg_min then {{ dose }} end
{%- endmacro %}


{% macro rate_per_kg(charted_weight_kg) -%}
    (case when is_per_kg then rate else rate / nullif(coalesce(order_weight_kg, {{ charted_weight_kg }}), 0) end)
{%- endmacro %}


{% macro is_mislabelled_as_mg(charted_weight_kg) -%}
    coalesce(is_in_mg and (has_placeholder_weight or {{ rate_per_kg(charted_weight_kg) }} > highest_mcg_kg_min), false)
{%- endmacro %}
