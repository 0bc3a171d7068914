models:
  - name: int_cohort_flags
    description: One row per ICU stay, with a flag for each exclusion from the prediction cohort.
  - name: int_cohort_steps
    description: One row per source and step of cohort selection, with whether its option applies it.
  - name: int_exclusions
    description: One row per stay that the prediction cohort excludes, with the first step that does.
