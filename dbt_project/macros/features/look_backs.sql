{# The variables of Table 2 in Camacho-Cogollo et al. 2022, and their statistics over a look-back. #}
{% macro get_look_back_vitals() %}
    {{ return([
        'heart_rate', 'systolic_pressure', 'diastolic_pressure', 'mean_arterial_pressure',
        'respiratory_rate', 'temperature', 'spo2'
    ]) }}
{% endmacro %}


{% macro get_look_back_labs_and_gcs() %}
    {{ return([
        'wbc', 'platelets', 'lactate', 'potassium', 'glucose', 'chloride', 'hematocrit', 'creatinine', 'hemoglobin',
        'inr', 'prothrombin_time', 'bun', 'ptt', 'bicarbonate', 'bilirubin', 'ph', 'paco2', 'anion_gap', 'gcs'
    ]) }}
{% endmacro %}


{% macro get_look_back_statistics() %}
    {{ return({
        'mean': {'function': 'avg', 'label': 'mean'},
        'min': {'function': 'min', 'label': 'lowest'},
        'max': {'function': 'max', 'label': 'highest'},
        'std': {'function': 'stddev_samp', 'label': 'sample standard deviation'}
    }) }}
{% endmacro %}


{% macro declare_look_back_statistics() %}
    {% set variables = {'shock_index': {'label': 'Shock index', 'unit': 'beats/min per mmHg'}} %}
    {% for row in get_hourly_variables(has_events=true) %}{% do variables.update({row['variable']: row}) %}{% endfor %}
    {% for name in get_look_back_vitals() + get_look_back_labs_and_gcs() + ['shock_index'] if name in variables %}
        {% for statistic, definition in get_look_back_statistics().items() %}
            {% set label = variables[name]['label'] ~ ', ' ~ definition['label'] ~ ' in the look-back' %}
            {% do declare_column(name ~ '_' ~ statistic, 'float', label, variables[name]['unit']) %}
        {% endfor %}
    {% endfor %}
    {% for statistic in ['min', 'mean', 'max'] %}
        {% set label = 'Age times the ' ~ get_look_back_statistics()[statistic]['label'] ~ ' systolic pressure in the look-back' %}
        {% do declare_column('age_x_systolic_' ~ statistic, 'float', label, 'years × mmHg') %}
    {% endfor %}
{% endmacro %}
