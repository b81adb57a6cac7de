apiVersion: batch/v1
kind: Job
metadata:
  name: semscene-batch
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A pod that is replaced goes on from the rows of the one before.
  backoffLimitPerIndex: 5
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget}]
      # The part was finished, with too many failed photos. Another try would end the same way.
      - action: FailIndex
        onExitCodes: {operator: In, values: [1]}
  template:
    metadata:
      labels: {app.kubernetes.io/name: semscene-batch}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The photos must be readable, and the results' folder writable, by this user.
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: semscene
          image: semscene
          args:
            - classify
            - /photos
            - --shard=$(SHARD)
            - --output=/results/part-$(INDEX).csv
            - --workers=$(CORES)
            - --allow-failures=1
          env:
            - name: INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
            - {name: SHARD, value: $(INDEX)/N}
            - name: CORES
              valueFrom:
                resourceFieldRef: {resource: requests.cpu}
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: photos, mountPath: /photos, readOnly: true}
            - {name: results, mountPath: /results}
      # For pods on several nodes, semscene-results must be ReadWriteMany, and semscene-photos
      # ReadOnlyMany or ReadWriteMany.
      volumes:
        - name: photos
          persistentVolumeClaim: {claimName: semscene-photos, readOnly: true}
        - name: results
          persistentVolumeClaim: {claimName: semscene-results}
