# For a scrape job named "semscene". `promtool test rules alerts_test.yml` checks them.
groups:
  - name: semscene
    rules:
      - alert: SemsceneDown
        expr: absent(up{job="semscene"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No server can be scraped.}

      - alert: SemsceneInternalErrors
        expr: |
          sum(rate(semscene_images_total{code="INTERNAL"}[5m]))
            / sum(rate(semscene_images_total[5m])) > 0.001
        for: 5m
        labels: {severity: critical}
        annotations: {summary: Images fail through the server's own fault. Its log says why.}

      # A rejected call counts no image, and a stream that rejects an image does not fail.
      - alert: SemsceneOverloaded
        expr: |
          sum(rate(semscene_calls_total{method=~".*(classify|Classify|Infer).*",
                                        code="RESOURCE_EXHAUSTED"}[5m]))
            / sum(rate(semscene_calls_total{method=~".*(classify|Classify|Infer).*"}[5m])) > 0.01
          or
          sum(rate(semscene_images_total{code="RESOURCE_EXHAUSTED"}[5m]))
            / sum(rate(semscene_images_total[5m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Over 1% of requests are rejected. Add cores or replicas.}

      - alert: SemsceneConnectionLimit
        expr: rate(semscene_dropped_connections_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: A port is at its connection limit. Reuse connections or add replicas.}

      - alert: SemsceneQueueSlow
        expr: |
          histogram_quantile(0.99,
            sum by (le) (rate(semscene_stage_seconds_bucket{stage="queue"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Images wait over a second for a worker. Add cores or replicas.}

      # A series for tokens or certificates begins at 1, which increase() alone would miss.
      - alert: SemsceneReloadFailed
        expr: |
          increase(semscene_reloads_total{result="failed"}[30m]) > 0
            or semscene_reloads_total{result="failed"} > 0
              unless semscene_reloads_total{result="failed"} offset 30m
        labels: {severity: warning}
        annotations: {summary: A changed file could not be loaded. The old one is still in use.}

      - alert: SemsceneModelVersionsDiffer
        expr: count by (model) (count by (model, version) (semscene_model_info == 1)) > 1
        for: 30m
        labels: {severity: warning}
        annotations: {summary: Replicas answer with different versions of one model.}

      - alert: SemsceneUnfamiliarPhotos
        expr: |
          sum by (model) (rate(semscene_labels_total{label="(none)"}[1h]))
            / sum by (model) (rate(semscene_labels_total[1h])) > 0.5
        for: 1h
        labels: {severity: info}
        annotations: {summary: Most photos are unlike those that the model was trained on.}
