# Rules about workloads, in the shapes that the Kubernetes mixin has made common.
groups:
- name: workloads
  rules:
  - alert: ReplicasMissing
    expr: |
      kube_deployment_status_replicas_available < kube_deployment_spec_replicas
      and changes(kube_deployment_status_replicas_updated[10m]) == 0
    for: 15m
  - alert: RolloutStuck
    expr: kube_deployment_status_condition{condition="Progressing", status="false"} == 1
    for: 15m
  - alert: JobFailed
    expr: kube_job_failed{condition="true"} == 1
    for: 15m
  - alert: NotReady
    expr: |
      max by (namespace, pod) (kube_pod_status_ready{condition="false"} == 1)
      * on (namespace, pod) group_left (owner_kind)
        topk by (namespace, pod) (1, kube_pod_owner{owner_kind!="Job"})
    for: 15m
