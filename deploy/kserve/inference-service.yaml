# Serves aerial.semscene from the root of the claim semscene-models, with serving-runtime.yaml.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: aerial
spec:
  predictor:
    model:
      modelFormat: {name: semscene}
      # Required: KServe defaults to v1, and selects a runtime only if it lists the exact protocol.
      protocolVersion: grpc-v2
      storageUri: pvc://semscene-models/
      ports:
        - {name: h2c, containerPort: 9000, protocol: TCP}
