{#
    The log-likelihood ratio for `successes` in `trials` being below `rate`. The one-sided p-value is at most
    exp(-ratio) (Chernoff bound), and equals it for zero successes.
#}
{% macro shortfall_log_likelihood(successes, trials, rate) -%}
    case
        when {{ successes }} < {{ trials }} * {{ rate }}
            then {{ successes }} * ln(greatest({{ successes }}, 0.5) / nullif({{ trials }} * {{ rate }}, 0))
            + ({{ trials }} - {{ successes }}) * ln(({{ trials }} - {{ successes }}) / nullif({{ trials }} * (1 - {{ rate }}), 0))
        else 0
    end
{%- endmacro %}


{# A rate that is never 0 or 1, however few the trials (Laplace's rule of succession). #}
{% macro smoothed_rate(successes, trials) -%}
    (cast({{ successes }} + 1 as double) / nullif({{ trials }} + 2, 0))
{%- endmacro %}


{#
    The negative log-probability that `run_length` given trials all fail, when `failures` of all the `trials` do (hypergeometric).
    Unlike a rate estimated from the other trials, this is exact for a small unit too.
#}
{% macro run_log_likelihood(run_length, failures, trials) -%}
    (
        {{ log_factorial(trials) }} - {{ log_factorial(trials ~ ' - ' ~ run_length) }}
        - {{ log_factorial(failures) }} + {{ log_factorial(failures ~ ' - ' ~ run_length) }}
    )
{%- endmacro %}


{# Stirling's series, within 0.003 for any non-negative integer. #}
{% macro log_factorial(number) -%}
    (({{ number }} + 0.5) * ln({{ number }} + 1) - ({{ number }} + 1) + 0.9189 + 1.0 / nullif(12 * ({{ number }} + 1), 0))
{%- endmacro %}
