# Your own models, from the claim semscene-models. A file that is replaced there is loaded anew.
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
                  # The first answers requests that name no model.
                  - {name: SEMSCENE_MODEL, value: "/models/mine.semscene,outdoor"}
                volumeMounts:
                  - {name: models, mountPath: /models, readOnly: true}
            volumes:
              - name: models
                persistentVolumeClaim: {claimName: semscene-models, readOnly: true}
