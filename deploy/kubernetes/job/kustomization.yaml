# A batch job in parts. It needs no server: each pod runs the model on its own part.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [job.yaml]
images:
  - name: semscene
    newName: registry.example.com/semscene
    newTag: 0.1.0
# The N of --shard I/N is always the Job's `completions`.
replacements:
  - source: {kind: Job, fieldPath: spec.completions}
    targets:
      - select: {kind: Job}
        fieldPaths: ["spec.template.spec.containers.0.env.[name=SHARD].value"]
        options: {delimiter: /, index: 1}
