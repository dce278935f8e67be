{{- if .Values.rebalance.enabled }}
{{- $args := list "rebalance" "-A" "--apply" "--yes" }}
{{- if .Values.rebalance.moveSingleReplicas }}{{ $args = append $args "--move-single-replicas" }}{{ end }}
{{- if .Values.rebalance.policy }}{{ $args = append $args "--policy=/etc/kubefathom/policy.yaml" }}{{ end }}
{{- $job := dict "root" . "job" "rebalance" "args" $args "restartPolicy" "Never" }}
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "kubefathom.metadata" $job | nindent 2 }}
spec:
  schedule: {{ .Values.rebalance.schedule | quote }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        {{- include "kubefathom.pod" $job | nindent 8 }}
{{- end }}
