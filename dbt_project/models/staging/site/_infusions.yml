models:
  - name: stg_site_infusions
    description: One row per medication of an extract that is an infusion, in the columns of core_infusions.
