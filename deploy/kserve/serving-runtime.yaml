# Serves <name of the InferenceService>.semscene from its storageUri, over the Open Inference
# Protocol's gRPC form. Callers send the token of the Secret semscene-token.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: semscene
spec:
  supportedModelFormats:
    - {name: semscene, version: "1", autoSelect: true}
  protocolVersions: [grpc-v2]
  containers:
    - name: kserve-container
      image: registry.example.com/semscene:0.1.0
      args:
        - serve
        - --model=/mnt/models/{{.Name}}.semscene
        - --listen=0.0.0.0:9000
        - --http=0.0.0.0:8080
        - --token-file=/etc/semscene/token/token
        - --log-format=json
      ports:
        - {name: h2c, containerPort: 9000, protocol: TCP}
      resources:
        requests: {cpu: "2", memory: 1Gi}
        limits: {cpu: "2", memory: 2Gi}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}
      volumeMounts:
        - {name: token, mountPath: /etc/semscene/token, readOnly: true}
  volumes:
    - name: token
      secret: {secretName: semscene-token}
