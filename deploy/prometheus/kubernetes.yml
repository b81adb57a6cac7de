# A Prometheus configuration that scrapes each pod of deploy/kubernetes, over TLS and with the token.
# Mount the token and the certificate's CA at these paths, and replace `default` with the namespace.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: semscene
    dns_sd_configs:
      - {names: [semscene-headless.default.svc.cluster.local], type: A, port: 8080}
    authorization:
      credentials_file: /etc/prometheus/semscene/token
    # Without the `tls` component, remove `scheme` and `tls_config`.
    scheme: https
    tls_config:
      ca_file: /etc/prometheus/semscene/ca.crt
      # Targets are pod addresses, which the certificate does not list.
      server_name: semscene-headless
