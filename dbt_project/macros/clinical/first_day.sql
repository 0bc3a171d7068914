{# The first day runs from 6 hours before ICU admission to 24 after, as in mimic-code. #}
{% macro is_in_first_day(hour) -%}
    {{ hour }} between -6 and 23
{%- endmacro %}


{# The measured variables whose first-day extremes stay_summary gives. #}
{% macro get_first_day_extremes() %}
    {{ return([
        ('heart_rate', 'max'), ('systolic_pressure', 'min'), ('mean_arterial_pressure', 'min'), ('respiratory_rate', 'max'),
        ('temperature', 'min'), ('temperature', 'max'), ('spo2', 'min'), ('lactate', 'max'), ('ph', 'min'), ('bicarbonate', 'min'),
        ('potassium', 'max'), ('creatinine', 'max'), ('bun', 'max'), ('bilirubin', 'max'), ('platelets', 'min'), ('wbc', 'min'),
        ('wbc', 'max'), ('hemoglobin', 'min'), ('inr', 'max'), ('glucose', 'min'), ('glucose', 'max')
    ]) }}
{% endmacro %}


{#
    Whether a reading is beyond its variable's threshold and at least a margin from the readings on both sides, as an SpO2
    of 20 between two of 99 is. Such an outlier is a detached probe or a contaminated sample. A sustained or last value is never one.
#}
{% macro is_isolated_spike(variable, value, previous_value, next_value) -%}
    {%- set highs = {'heart_rate': (200, 80), 'respiratory_rate': (60, 30), 'glucose': (600, 500), 'potassium': (7, 3)} %}
    {%- set lows = {'spo2': (50, 40), 'mean_arterial_pressure': (30, 30), 'systolic_pressure': (40, 40), 'temperature': (32, 3)} -%}
    coalesce(
        case {{ variable }}
            {%- for name, (threshold, margin) in highs.items() %}
            when '{{ name }}' then {{ value }} > {{ threshold }} and {{ value }} - {{ previous_value }} >= {{ margin }} and {{ value }} - {{ next_value }} >= {{ margin }}
            {%- endfor %}
            {%- for name, (threshold, margin) in lows.items() %}
            when '{{ name }}' then {{ value }} < {{ threshold }} and {{ previous_value }} - {{ value }} >= {{ margin }} and {{ next_value }} - {{ value }} >= {{ margin }}
            {%- endfor %}
        end,
        false
    )
{%- endmacro %}
