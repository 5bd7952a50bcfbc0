# Add to trial.yaml or production.yaml: an InferenceService for each family, in place of Ray.
inference:
  runtime: kserve
