# A server and Prometheus, reachable from this machine only.
#
#   openssl rand -hex 32 >docker/token && chmod 644 docker/token
#   docker compose -f docker/compose.yaml up
name: semscene

services:
  semscene:
    image: semscene
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      SEMSCENE_TOKEN_FILE: /run/secrets/token
    secrets: [token]
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8080:8080"]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.16.0
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../deploy/prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - metrics:/prometheus
    secrets: [token]
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

secrets:
  token:
    file: ./token

volumes:
  metrics:
