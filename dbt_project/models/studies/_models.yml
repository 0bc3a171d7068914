models:
  - name: int_look_backs
    description: One row per stay, index hour, look-back and horizon, with the early-prediction study's variables.
