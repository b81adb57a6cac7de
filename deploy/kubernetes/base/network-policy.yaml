# Callers are the pods of this namespace, and of namespaces labelled semscene-client=true.
# The server itself calls nothing.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: semscene
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: semscene}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels: {semscene-client: "true"}
      ports:
        - port: grpc
        - port: http
