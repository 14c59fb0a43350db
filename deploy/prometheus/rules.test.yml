# promtool test rules deploy/prometheus/rules.test.yml
#
# Each case asks for every alert that is firing, so it also shows that the others are quiet.
rule_files: [recording.yml, alerts.yml]
evaluation_interval: 1m
group_eval_order:
  - tianyuan-calls
  - tianyuan-limits
  - tianyuan-training
  - tianyuan-service-alerts
  - tianyuan-training-alerts

tests:
  - name: the service is missed after one minute, and the others after five
    interval: 1m
    input_series:
      - { series: 'up{job="tianyuan-service", instance="a"}', values: 1x4 0x10 }
      - { series: 'up{job="tianyuan-worker", instance="b"}', values: 1x4 0x10 }
      - { series: 'up{job="tianyuan-worker", instance="restarted"}', values: 1x4 0x2 1x7 }
      - { series: 'up{job="another", instance="c"}', values: 0x15 }
    promql_expr_test:
      - expr: &firing count by (alertname, instance, grpc_service, namespace) (ALERTS{alertstate="firing"})
        eval_time: 5m
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - { labels: '{alertname="TianyuanServiceDown", instance="a"}', value: 1 }
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="TianyuanServiceDown", instance="a"}', value: 1 }
          - { labels: '{alertname="TianyuanTargetDown", instance="b"}', value: 1 }

  - name: our failures count, and health checks do not thin them out
    interval: 1m
    input_series:
      - series: grpc_server_handled_total{job="tianyuan-service", grpc_service="tianyuan.v1.GameService", grpc_code="OK"}
        values: 0+90x20
      - series: grpc_server_handled_total{job="tianyuan-service", grpc_service="tianyuan.v1.GameService", grpc_code="Unavailable"}
        values: 0+10x10 100x10
      - series: grpc_server_handled_total{job="tianyuan-service", grpc_service="grpc.health.v1.Health", grpc_code="OK"}
        values: 0+10000x20
    alert_rule_test:
      - alertname: TianyuanCallsFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: { job: tianyuan-service, severity: critical }
            exp_annotations:
              summary: tianyuan-service fails 10% of its calls.
              runbook: docs/alerts.md#tianyuancallsfailing
    promql_expr_test:
      - { expr: *firing, eval_time: 16m }

  - name: neither a caller's mistakes nor an idle service are failures
    interval: 1m
    input_series:
      - series: grpc_server_handled_total{job="tianyuan-service", grpc_service="tianyuan.v1.RulesService", grpc_code="InvalidArgument"}
        values: 0+100x20
      - series: grpc_server_handled_total{job="tianyuan-engine", grpc_service="tianyuan.v1.EngineService", grpc_code="OK"}
        values: 0x20
    promql_expr_test:
      - { expr: *firing, eval_time: 20m }
      - expr: job:tianyuan_failed_calls:ratio_rate5m{job="tianyuan-service"}
        eval_time: 20m
        exp_samples:
          - { labels: 'job:tianyuan_failed_calls:ratio_rate5m{job="tianyuan-service"}', value: 0 }

  - name: shedding is not failing, and a burst of it is let pass
    interval: 1m
    input_series:
      - series: grpc_server_handled_total{job="tianyuan-service", grpc_service="tianyuan.v1.RulesService", grpc_code="OK"}
        values: 0+80x30
      - series: grpc_server_handled_total{job="tianyuan-service", grpc_service="tianyuan.v1.RulesService", grpc_code="ResourceExhausted"}
        values: 0x4 80x10 100+20x14
    promql_expr_test:
      - { expr: *firing, eval_time: 9m }
      - { expr: *firing, eval_time: 14m }
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="TianyuanSheddingLoad"}', value: 1 }

  - name: slow moves count, and slow streams and counts do not
    interval: 1m
    input_series:
      - series: grpc_server_handling_seconds_bucket{grpc_type="unary", grpc_service="tianyuan.v1.GameService", grpc_method="Play", le="0.25"}
        values: 0+95x20
      - series: grpc_server_handling_seconds_bucket{grpc_type="unary", grpc_service="tianyuan.v1.GameService", grpc_method="Play", le="1"}
        values: 0+100x20
      - series: grpc_server_handling_seconds_bucket{grpc_type="unary", grpc_service="tianyuan.v1.GameService", grpc_method="Play", le="+Inf"}
        values: 0+100x20
      - series: grpc_server_handling_seconds_bucket{grpc_type="unary", grpc_service="tianyuan.v1.RulesService", grpc_method="Score", le="1"}
        values: 0x20
      - series: grpc_server_handling_seconds_bucket{grpc_type="unary", grpc_service="tianyuan.v1.RulesService", grpc_method="Score", le="+Inf"}
        values: 0+100x20
      - series: grpc_server_handling_seconds_bucket{grpc_type="bidi_stream", grpc_service="tianyuan.v1.RulesService", grpc_method="AskStream", le="1"}
        values: 0x20
      - series: grpc_server_handling_seconds_bucket{grpc_type="bidi_stream", grpc_service="tianyuan.v1.RulesService", grpc_method="AskStream", le="+Inf"}
        values: 0+100x20
    promql_expr_test:
      - { expr: *firing, eval_time: 10m }
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="TianyuanCallsSlow", grpc_service="tianyuan.v1.GameService"}', value: 1 }

  - name: the game store is missed after one minute, and a run's after five
    interval: 1m
    input_series:
      - { series: 'tianyuan_games_store_up{instance="service"}', values: 1 0x6 1 }
      - { series: 'tianyuan_run_store_up{instance="worker"}', values: 1 0x6 1 }
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - { labels: '{alertname="TianyuanGameStoreDown", instance="service"}', value: 1 }
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - { labels: '{alertname="TianyuanGameStoreDown", instance="service"}', value: 1 }
          - { labels: '{alertname="TianyuanRunStoreDown", instance="worker"}', value: 1 }
      - { expr: *firing, eval_time: 8m }

  - name: watchers that are told to rejoin have not failed, but a review that breaks has
    interval: 1m
    input_series:
      - series: grpc_server_handled_total{job="tianyuan-service", grpc_service="tianyuan.v1.GameService", grpc_method="Play", grpc_code="OK"}
        values: 0+100x30
      - series: grpc_server_handled_total{job="tianyuan-service", grpc_service="tianyuan.v1.GameService", grpc_method="WatchGame", grpc_code="Unavailable"}
        values: 0+100x30
      - series: grpc_server_handled_total{job="tianyuan-service", grpc_service="tianyuan.v1.GameService", grpc_method="WatchGames", grpc_code="Unavailable"}
        values: 0+100x30
      - series: grpc_server_handled_total{job="tianyuan-service", grpc_service="tianyuan.v1.GameService", grpc_method="WatchGames", grpc_code="Canceled"}
        values: 0+10x30
      - series: grpc_server_handled_total{job="tianyuan-service", grpc_service="tianyuan.v1.EngineService", grpc_method="Review", grpc_code="Unavailable"}
        values: 0x15 10+10x14
    promql_expr_test:
      - { expr: *firing, eval_time: 15m }
      - expr: *firing
        eval_time: 25m
        exp_samples:
          - { labels: '{alertname="TianyuanCallsFailing"}', value: 1 }

  - name: a caller over its own limit is not shed load
    interval: 1m
    input_series:
      - series: grpc_server_handled_total{job="tianyuan-service", grpc_service="tianyuan.v1.RulesService", grpc_method="Score", grpc_code="OK"}
        values: 0+100x30
      - series: grpc_server_handled_total{job="tianyuan-service", grpc_service="tianyuan.v1.RulesService", grpc_method="Score", grpc_code="ResourceExhausted"}
        values: 0+120x20 2620+220x9
      - series: tianyuan_server_limited_calls_total{job="tianyuan-service"}
        values: 0+120x30
    promql_expr_test:
      - { expr: *firing, eval_time: 14m }
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="TianyuanCallerLimited"}', value: 1 }
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="TianyuanCallerLimited"}', value: 1 }
          - { labels: '{alertname="TianyuanSheddingLoad"}', value: 1 }

  - name: open games near their limit raise one alert for all replicas
    interval: 1m
    input_series:
      - series: tianyuan_games_open{job="tianyuan-service", instance="a"}
        values: 90x9 95x9
      - series: tianyuan_games_open{job="tianyuan-service", instance="b"}
        values: 90x9 95x9
      - series: tianyuan_games_open_limit{job="tianyuan-service", instance="a"}
        values: 100x19
      - series: tianyuan_games_open_limit{job="tianyuan-service", instance="b"}
        values: 100x19
    promql_expr_test:
      - { expr: *firing, eval_time: 14m }
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - { labels: '{alertname="TianyuanOpenGamesNearLimit"}', value: 1 }

  - name: an engine that stays away is missed, and turns that keep failing, but not a moment of either
    interval: 1m
    input_series:
      - series: tianyuan_engine_up{instance="away"}
        values: 1 0x19
      - series: tianyuan_engine_up{instance="back"}
        values: 1 0 0 1x17
      - series: tianyuan_games_engine_failures_total{instance="failing"}
        values: 0+1x20
      - series: tianyuan_games_engine_failures_total{instance="back"}
        values: 0 5 10x18
    promql_expr_test:
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - { labels: '{alertname="TianyuanEngineAway", instance="away"}', value: 1 }
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - { labels: '{alertname="TianyuanEngineAway", instance="away"}', value: 1 }
          - { labels: '{alertname="TianyuanEngineTurnsFailing", instance="failing"}', value: 1 }

  - name: three restarts in a quarter of an hour are too many, for KataGo and for our processes
    interval: 1m
    input_series:
      - series: tianyuan_engine_restarts_total{instance="thrice"}
        values: 0x15 1 2 3x20
      - series: tianyuan_engine_restarts_total{instance="twice"}
        values: 0x15 1 2x21
      - series: process_start_time_seconds{job="tianyuan-worker", instance="thrice"}
        values: 0x15 960 1020 1080x20
      - series: process_start_time_seconds{job="tianyuan-worker", instance="twice"}
        values: 0x15 960 1020x21
      - series: process_start_time_seconds{job="another", instance="not ours"}
        values: 0+60x38
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="TianyuanEngineRestarting", instance="thrice"}', value: 1 }
          - { labels: '{alertname="TianyuanProcessRestarting", instance="thrice"}', value: 1 }
      - { expr: *firing, eval_time: 35m }

  - name: keys that are refused for long count across replicas, and a burst is let pass
    interval: 1m
    input_series:
      - series: tianyuan_server_refused_keys_total{job="tianyuan-service", instance="a"}
        values: 0 1000x14 1004+4x19
      - series: tianyuan_server_refused_keys_total{job="tianyuan-service", instance="b"}
        values: 0x15 4+4x19
    promql_expr_test:
      - { expr: *firing, eval_time: 12m }
      - expr: *firing
        eval_time: 35m
        exp_samples:
          - { labels: '{alertname="TianyuanKeysRefused"}', value: 1 }

  - name: a certificate warns two weeks ahead, is critical on its last day, and is quiet once renewed
    interval: 1m
    input_series:
      - series: tianyuan_server_certificate_expiry_timestamp_seconds{instance="in 15 days"}
        values: 1296000x20
      - series: tianyuan_server_certificate_expiry_timestamp_seconds{instance="in 13 days"}
        values: 1123200x10 7776000x9
      - series: tianyuan_server_certificate_expiry_timestamp_seconds{instance="expired"}
        values: 60x10 7776000x9
    promql_expr_test:
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - { labels: '{alertname="TianyuanCertificateExpiring", instance="in 13 days"}', value: 1 }
          - { labels: '{alertname="TianyuanCertificateExpiring", instance="expired"}', value: 1 }
          - { labels: '{alertname="TianyuanCertificateLastDay", instance="expired"}', value: 1 }
      - { expr: *firing, eval_time: 12m }

  - name: files that stay unusable count, and those caught while they were replaced do not
    interval: 1m
    input_series:
      - series: tianyuan_server_reload_ok{instance="wrong"}
        values: 1 0x9
      - series: tianyuan_server_reload_ok{instance="replaced"}
        values: 1x4 0 0 1x3
    promql_expr_test:
      - { expr: *firing, eval_time: 5m }
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - { labels: '{alertname="TianyuanReloadFailing", instance="wrong"}', value: 1 }

  - name: only our own processes run out of file descriptors
    interval: 1m
    input_series:
      - series: process_open_fds{job="tianyuan-service", instance="full"}
        values: 900x10
      - series: process_max_fds{job="tianyuan-service", instance="full"}
        values: 1024x10
      - series: process_open_fds{job="tianyuan-engine", instance="roomy"}
        values: 700x10
      - series: process_max_fds{job="tianyuan-engine", instance="roomy"}
        values: 1024x10
      - series: process_open_fds{job="another", instance="not ours"}
        values: 900x10
      - series: process_max_fds{job="another", instance="not ours"}
        values: 1024x10
    promql_expr_test:
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - { labels: '{alertname="TianyuanFilesNearLimit", instance="full"}', value: 1 }

  - name: a worker that stops moving has stalled, unlike one that restarts or leaves
    interval: 1m
    input_series:
      - series: tianyuan_selfplay_moves_total{job="tianyuan-worker", instance="stalled"}
        values: 0+100x5 500x15
      - series: tianyuan_selfplay_moves_total{job="tianyuan-worker", instance="restarted"}
        values: 0+100x9 0+100x10
      - series: tianyuan_selfplay_moves_total{job="tianyuan-worker", instance="left"}
        values: 0+100x5 stale
      - series: tianyuan_selfplay_moves_total{job="tianyuan-learner", instance="learner"}
        values: 0x20
    promql_expr_test:
      - { expr: *firing, eval_time: 12m }
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - { labels: '{alertname="TianyuanWorkerStalled", instance="stalled"}', value: 1 }

  - name: a learner without games starves, and then its model is stale, but no worker is behind
    interval: 1m
    input_series:
      - series: tianyuan_train_games_total{job="tianyuan-learner", instance="learner"}
        values: 0+100x5 500x25
      - series: tianyuan_train_model_published_timestamp_seconds{job="tianyuan-learner", instance="learner"}
        values: 0+60x5 300x25
      - series: tianyuan_selfplay_model_loaded_timestamp_seconds{job="tianyuan-worker", instance="worker"}
        values: 1+60x5 301x25
    promql_expr_test:
      - { expr: *firing, eval_time: 15m }
      - expr: *firing
        eval_time: 21m
        exp_samples:
          - { labels: '{alertname="TianyuanLearnerStarved", instance="learner"}', value: 1 }
      - expr: *firing
        eval_time: 27m
        exp_samples:
          - { labels: '{alertname="TianyuanLearnerStarved", instance="learner"}', value: 1 }
          - { labels: '{alertname="TianyuanModelStale", instance="learner"}', value: 1 }

  - name: a worker that loads no more models is behind its own run's learner
    interval: 1m
    input_series:
      - series: tianyuan_train_model_published_timestamp_seconds{job="tianyuan-learner", namespace="a"}
        values: 0+60x20
      - series: tianyuan_selfplay_model_loaded_timestamp_seconds{job="tianyuan-worker", namespace="a", instance="fresh"}
        values: 0+60x20
      - series: tianyuan_selfplay_model_loaded_timestamp_seconds{job="tianyuan-worker", namespace="a", instance="behind"}
        values: 0x20
      - series: tianyuan_selfplay_model_loaded_timestamp_seconds{job="tianyuan-worker", namespace="b", instance="of another run"}
        values: 0x20
    promql_expr_test:
      - { expr: *firing, eval_time: 15m }
      - expr: *firing
        eval_time: 17m
        exp_samples:
          - { labels: '{alertname="TianyuanWorkerModelStale", namespace="a", instance="behind"}', value: 1 }
