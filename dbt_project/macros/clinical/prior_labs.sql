{# The points of a row of int_prior_labs, `labs`, beyond those that its component has in a row of int_label_scores, `scores`. #}
{% macro count_unmeasured_points(labs, scores) -%}
    greatest(
        {{ labs }}.points - case {{ labs }}.component
            when 'coagulation' then {{ scores }}.coagulation when 'liver' then {{ scores }}.liver else {{ scores }}.renal
        end,
        0
    )
{%- endmacro %}
