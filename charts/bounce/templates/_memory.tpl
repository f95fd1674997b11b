{{/* A quantity of bytes, such as 1.5Gi, in whole MiB. */}}
{{- define "bounce.mb" -}}
{{- $units := dict "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 -}}
{{- $unit := regexFind "[kKMGT]i?$" (toString .) -}}
{{- div (mulf (toString . | trimSuffix $unit) (get $units $unit) | int64) 1048576 -}}
{{- end }}

{{/* The lower of the renderers' memory limits in whole MiB, or nothing if neither has one. */}}
{{- define "bounce.sceneMemoryMb" -}}
{{- $lowest := "" -}}
{{- range list .Values.direct .Values.indirect -}}
  {{- with ((.resources).limits).memory -}}
    {{- $mb := include "bounce.mb" . | int64 -}}
    {{- $lowest = min $mb ($lowest | default $mb) -}}
  {{- end -}}
{{- end -}}
{{- $lowest -}}
{{- end }}
