- id: kubefathom-check
  name: kubefathom check
  description: Reports what Kubernetes manifests alone show would break.
  entry: kubefathom check --offline
  language: python
  files: \.(ya?ml|json)$
  require_serial: true
