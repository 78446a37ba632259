# Expected failures: only what needs a deprecated feature.
server:
  # Protocol logging
  - logging-set-level
  - tools-call-with-logging
  # Sampling
  - tools-call-sampling
