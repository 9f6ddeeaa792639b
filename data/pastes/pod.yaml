apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: "2024-03-04T09:00:00Z"
  name: search-0
  namespace: shop
spec:
  containers:
  - image: example.org/search:8
    livenessProbe:
      failureThreshold: 3
      httpGet:
        path: /healthz
        port: 8080
      initialDelaySeconds: 20
      periodSeconds: 10
    name: search
  - image: example.org/proxy:2
    name: proxy
  restartPolicy: Always
status:
  containerStatuses:
  - lastState: {}
    name: proxy
    ready: true
    restartCount: 0
    state:
      running:
        startedAt: "2024-03-04T09:00:02Z"
  - lastState:
      terminated:
        exitCode: 143
        finishedAt: "2024-03-04T09:05:00Z"
        reason: Error
        startedAt: "2024-03-04T09:04:11Z"
    name: search
    ready: false
    restartCount: 5
    state:
      waiting:
        message: back-off 1m20s restarting failed container=search pod=search-0_shop(0000)
        reason: CrashLoopBackOff
  phase: Running
  startTime: "2024-03-04T09:00:00Z"
