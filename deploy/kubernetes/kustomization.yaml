# The servers. Edit this file, or make an overlay like it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [base]
components:
  - tls # Leave it out if a service mesh encrypts the traffic.
  # - models
images:
  - name: semscene
    newName: registry.example.com/semscene
    newTag: 0.1.0
