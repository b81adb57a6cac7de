apiVersion: apps/v1
kind: Deployment
metadata:
  name: semscene
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels: {app.kubernetes.io/name: semscene}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  # Time for clients to resolve a new pod's address before an old pod stops. gRPC resolves a name
  # at most once in 30 s.
  minReadySeconds: 35
  template:
    metadata:
      labels: {app.kubernetes.io/name: semscene}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The drain delay, then up to 20 s for calls under way, and a margin.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: semscene}
      containers:
        - name: semscene
          image: semscene
          args: [serve]
          env:
            - {name: SEMSCENE_LISTEN, value: "0.0.0.0:50051"}
            - {name: SEMSCENE_HTTP, value: "0.0.0.0:8080"}
            - {name: SEMSCENE_TOKEN_FILE, value: /etc/semscene/token/token}
            - {name: SEMSCENE_LOG_FORMAT, value: json}
            # Callers go on arriving until they hear that the pod is leaving.
            - {name: SEMSCENE_DRAIN_DELAY, value: "10"}
            # Callers that stay connected reach new replicas within this time.
            - {name: SEMSCENE_MAX_CONNECTION_AGE, value: "60"}
            # There is no CPU limit, since throttling would stall calls, so workers follow the request.
            - name: SEMSCENE_WORKERS
              valueFrom:
                resourceFieldRef: {resource: requests.cpu}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 2Gi}
          startupProbe:
            grpc: {port: 50051}
            periodSeconds: 1
            failureThreshold: 120
          readinessProbe:
            grpc: {port: 50051}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: token, mountPath: /etc/semscene/token, readOnly: true}
      volumes:
        - name: token
          secret: {secretName: semscene-token}
