# One address. Each connection goes to one pod, which suits HTTP and many small callers.
apiVersion: v1
kind: Service
metadata:
  name: semscene
spec:
  selector: {app.kubernetes.io/name: semscene}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: http, port: 8080, targetPort: http}
---
# An address for each pod, for callers that balance by themselves, as `semscene classify` does,
# and for Prometheus.
apiVersion: v1
kind: Service
metadata:
  name: semscene-headless
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: semscene}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: http, port: 8080, targetPort: http}
