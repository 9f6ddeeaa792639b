- id: crashloop-check
  name: crashloop check
  description: Reviews the timing of probes, Jobs and rollouts in Kubernetes manifests
  entry: crashloop check --allow-empty
  language: system
  files: \.(ya?ml|json)$
  # The whole folder is read: a changed file alone may be a patch, or hold no workload.
  pass_filenames: false
  args: [.]
