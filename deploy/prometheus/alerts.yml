# Each alert is a query and then a threshold. The tests ask the query alone of a running system.
groups:
  - name: tianyuan-service-alerts
    rules:
      - alert: TianyuanServiceDown
        expr: up{job="tianyuan-service"} == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The service at {{ $labels.instance }} cannot be scraped.
          runbook: docs/alerts.md#tianyuanservicedown

      - alert: TianyuanTargetDown
        expr: up{job=~"tianyuan-(engine|learner|worker)"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.job }} at {{ $labels.instance }} cannot be scraped."
          runbook: docs/alerts.md#tianyuantargetdown

      - alert: TianyuanCallsFailing
        expr: job:tianyuan_failed_calls:ratio_rate5m > 0.02
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.job }} fails {{ $value | humanizePercentage }} of its calls."
          runbook: docs/alerts.md#tianyuancallsfailing

      - alert: TianyuanCallsSlow
        expr: service:tianyuan_quick_call_seconds:p99_5m > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One quick call in a hundred to {{ $labels.grpc_service }} takes over 250 ms.
          runbook: docs/alerts.md#tianyuancallsslow

      - alert: TianyuanSheddingLoad
        expr: job:tianyuan_shed_calls:ratio_rate5m > 0.05
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.job }} turns away {{ $value | humanizePercentage }} of its calls."
          runbook: docs/alerts.md#tianyuansheddingload

      - alert: TianyuanGameStoreDown
        expr: tianyuan_games_store_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot reach its database."
          runbook: docs/alerts.md#tianyuangamestoredown

  - name: tianyuan-training-alerts
    rules:
      - alert: TianyuanRunStoreDown
        expr: tianyuan_run_store_up == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.job }} at {{ $labels.instance }} cannot reach the run's store."
          runbook: docs/alerts.md#tianyuanrunstoredown

      - alert: TianyuanWorkerStalled
        expr: instance:tianyuan_selfplay_moves:rate5m == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The worker at {{ $labels.instance }} makes no moves.
          runbook: docs/alerts.md#tianyuanworkerstalled

      - alert: TianyuanLearnerStarved
        expr: instance:tianyuan_train_games:rate10m == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: No games reach the learner.
          runbook: docs/alerts.md#tianyuanlearnerstarved

      - alert: TianyuanModelStale
        expr: instance:tianyuan_train_model_age:seconds > 900
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The learner has published no model for over 15 minutes.
          runbook: docs/alerts.md#tianyuanmodelstale

      - alert: TianyuanWorkerModelStale
        expr: instance:tianyuan_selfplay_model_lag:seconds > 600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The worker at {{ $labels.instance }} is over 10 minutes behind the learner.
          runbook: docs/alerts.md#tianyuanworkermodelstale
