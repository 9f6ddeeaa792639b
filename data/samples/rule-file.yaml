groups:
- name: shop
  interval: 1m
  rules:
  - record: namespace:restarts:increase1h
    expr: sum by (namespace) (increase(kube_pod_container_status_restarts_total[1h]))
  - alert: KeepsRestarting
    expr: increase(kube_pod_container_status_restarts_total{namespace="shop"}[15m]) > 0
    for: 20m
    labels:
      severity: page
    annotations:
      summary: '{{ $labels.pod }} keeps restarting'
  - alert: OutOfMemory
    expr: |
      kube_pod_container_status_restarts_total
        - kube_pod_container_status_restarts_total offset 10m >= 1
      and ignoring (reason)
        kube_pod_container_status_last_terminated_reason{reason="OOMKilled"} == 1
    keep_firing_for: 5m
  - alert: ExporterDown
    expr: up{job="kube-state-metrics"} == 0
    for: 10m
