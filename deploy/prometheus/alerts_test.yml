rule_files: [alerts.yml]

tests:
  - name: A healthy server that is sent some bad photos raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="semscene"}', values: 1x90}
      - {series: 'semscene_images_total{code="OK"}', values: 0+1000x90}
      - {series: 'semscene_images_total{code="INVALID_ARGUMENT"}', values: 0+100x90}
      - {series: 'semscene_stage_seconds_bucket{stage="queue",le="0.1"}', values: 0+1000x90}
      - {series: 'semscene_stage_seconds_bucket{stage="queue",le="+Inf"}', values: 0+1000x90}
      - {series: 'semscene_reloads_total{result="failed"}', values: 1x90}
      - {series: 'semscene_model_info{model="m",version="a",instance="1"}', values: 1x90}
      - {series: 'semscene_model_info{model="m",version="a",instance="2"}', values: 1x90}
      - {series: 'semscene_labels_total{model="m",label="(none)"}', values: 0+100x90}
      - {series: 'semscene_labels_total{model="m",label="coast"}', values: 0+900x90}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 90m, exp_samples: []}

  - name: Each fault raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="semscene"}', values: 0x90}
      - {series: 'semscene_images_total{code="OK"}', values: 0+1000x90}
      - {series: 'semscene_images_total{code="INTERNAL"}', values: 0+5x90}
      - {series: 'semscene_images_total{code="RESOURCE_EXHAUSTED"}', values: 0+50x90}
      - {series: 'semscene_dropped_connections_total{port="http"}', values: 0+5x90}
      - {series: 'semscene_stage_seconds_bucket{stage="queue",le="1"}', values: 0+900x90}
      - {series: 'semscene_stage_seconds_bucket{stage="queue",le="2.5"}', values: 0+1000x90}
      - {series: 'semscene_stage_seconds_bucket{stage="queue",le="+Inf"}', values: 0+1000x90}
      - {series: 'semscene_reloads_total{result="failed"}', values: _x80 1x10}
      - {series: 'semscene_model_info{model="m",version="a",instance="1"}', values: 1x90}
      - {series: 'semscene_model_info{model="m",version="b",instance="2"}', values: 1x90}
      - {series: 'semscene_labels_total{model="m",label="(none)"}', values: 0+900x90}
      - {series: 'semscene_labels_total{model="m",label="coast"}', values: 0+100x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 90m
        exp_samples:
          - {labels: '{alertname="SemsceneDown"}', value: 1}
          - {labels: '{alertname="SemsceneInternalErrors"}', value: 1}
          - {labels: '{alertname="SemsceneOverloaded"}', value: 1}
          - {labels: '{alertname="SemsceneConnectionLimit"}', value: 1}
          - {labels: '{alertname="SemsceneQueueSlow"}', value: 1}
          - {labels: '{alertname="SemsceneReloadFailed"}', value: 1}
          - {labels: '{alertname="SemsceneModelVersionsDiffer"}', value: 1}
          - {labels: '{alertname="SemsceneUnfamiliarPhotos"}', value: 1}
