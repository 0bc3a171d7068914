models:
  - name: int_pressor_orders
    description: One row per recorded interval of a vasopressor or inotrope, with its converted rate or the reason that it is dropped.
  - name: int_pressor_rates
    description: One row per stay and interval of a vasopressor or inotrope, with its dose and the hours in which it counts for SOFA.
