apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "kubefathom.metadata" (dict "root" . "job" "config") | nindent 2 }}
data:
  config.yaml: {{ dict "version" 1 "silence" .Values.diagnose.silence | toYaml | quote }}
  {{- with .Values.rebalance.policy }}
  policy.yaml: {{ toYaml . | quote }}
  {{- end }}
