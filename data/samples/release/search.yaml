apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: search
  annotations:
    crashloop/start-time: 4m
spec:
  selector: {matchLabels: {app: search}}
  template:
    metadata: {labels: {app: search}}
    spec:
      containers:
      - name: index
        image: example.com/search:2.0
        startupProbe:
          tcpSocket: {port: 9200}
          failureThreshold: 30
        livenessProbe:
          tcpSocket: {port: 9200}
          periodSeconds: 20
          timeoutSeconds: 5
