{{- if .Values.scale.enabled }}
{{- $args := list "scale" "--aws" "--apply" "--yes" (printf "--every=%v" .Values.scale.every) }}
{{- if .Values.scale.removeNodes }}{{ $args = append $args "--remove-nodes" }}{{ end }}
{{- include "kubefathom.deployment" (dict "root" . "job" "scale" "args" $args) }}
{{- end }}
