# TLS on both ports, from the Secret semscene-tls.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: semscene
      spec:
        template:
          spec:
            containers:
              - name: semscene
                env:
                  - {name: SEMSCENE_TLS_CERT, value: /etc/semscene/tls/tls.crt}
                  - {name: SEMSCENE_TLS_KEY, value: /etc/semscene/tls/tls.key}
                # The kubelet's gRPC probe cannot speak TLS. /readyz also answers plain HTTP.
                startupProbe:
                  grpc: null
                  httpGet: {path: /readyz, port: http}
                readinessProbe:
                  grpc: null
                  httpGet: {path: /readyz, port: http}
                volumeMounts:
                  - {name: tls, mountPath: /etc/semscene/tls, readOnly: true}
            volumes:
              - name: tls
                secret: {secretName: semscene-tls}
