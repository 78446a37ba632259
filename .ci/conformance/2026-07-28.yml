# Expected failures: only what needs a deprecated feature.
server:
  # Roots
  - input-required-result-basic-list-roots
  # Sampling
  - input-required-result-basic-sampling
  - input-required-result-capability-check
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  # Both
  - input-required-result-multiple-input-requests
