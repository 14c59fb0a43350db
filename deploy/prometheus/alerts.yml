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

      - alert: TianyuanOpenGamesNearLimit
        expr: job:tianyuan_open_games:ratio > 0.9
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Open games are at {{ $value | humanizePercentage }} of their limit.
          runbook: docs/alerts.md#tianyuanopengamesnearlimit

      - alert: TianyuanEngineAway
        expr: tianyuan_engine_up == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot reach its engine."
          runbook: docs/alerts.md#tianyuanengineaway

      - alert: TianyuanEngineRestarting
        expr: increase(tianyuan_engine_restarts_total[15m]) > 2.5
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} keeps restarting KataGo."
          runbook: docs/alerts.md#tianyuanenginerestarting

      - alert: TianyuanEngineTurnsFailing
        expr: rate(tianyuan_games_engine_failures_total[5m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} keeps failing to play an engine's seat."
          runbook: docs/alerts.md#tianyuanengineturnsfailing

      - alert: TianyuanKeysRefused
        expr: job:tianyuan_refused_keys:rate5m > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.job }} keeps refusing API keys."
          runbook: docs/alerts.md#tianyuankeysrefused

      - alert: TianyuanCallerLimited
        expr: job:tianyuan_limited_calls:rate5m > 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A caller of {{ $labels.job }} keeps running into its limit.
          runbook: docs/alerts.md#tianyuancallerlimited

      - alert: TianyuanCertificateExpiring
        expr: instance:tianyuan_certificate_left:days < 14
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The certificate of {{ $labels.instance }} has under 14 days left.
          runbook: docs/alerts.md#tianyuancertificateexpiring

      - alert: TianyuanCertificateLastDay
        expr: instance:tianyuan_certificate_left:days < 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The certificate of {{ $labels.instance }} has under a day left, or has expired.
          runbook: docs/alerts.md#tianyuancertificatelastday

      - alert: TianyuanReloadFailing
        expr: tianyuan_server_reload_ok == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot use its new keys or certificate."
          runbook: docs/alerts.md#tianyuanreloadfailing

      - alert: TianyuanProcessRestarting
        expr: changes(process_start_time_seconds{job=~"tianyuan-.+"}[15m]) > 2
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.job }} at {{ $labels.instance }} keeps restarting."
          runbook: docs/alerts.md#tianyuanprocessrestarting

      - alert: TianyuanFilesNearLimit
        expr: instance:tianyuan_open_files:ratio > 0.8
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.job }} at {{ $labels.instance }} is running out of file descriptors."
          runbook: docs/alerts.md#tianyuanfilesnearlimit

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
