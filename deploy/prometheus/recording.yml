# `namespace` keeps deployments apart on Kubernetes, and is empty elsewhere.
groups:
  - name: tianyuan-calls
    rules:
      # Health checks and reflection would hide the failures of a quiet service.
      # A replica that stops ends every watcher's stream as Unavailable, which only means "rejoin".
      - record: job_code:tianyuan_calls:rate5m
        expr: >-
          sum by (namespace, job, grpc_code) (
            rate(grpc_server_handled_total{grpc_service=~"tianyuan[.].+"}[5m])
            unless
            rate(grpc_server_handled_total{grpc_method=~"WatchGames?", grpc_code="Unavailable"}[5m])
          )

      - record: job:tianyuan_calls:rate5m
        expr: sum without (grpc_code) (job_code:tianyuan_calls:rate5m)

      # A code has no series until its first call, hence the `or`.
      - record: job:tianyuan_failed_calls:ratio_rate5m
        expr: >-
          (
            sum without (grpc_code)
            (job_code:tianyuan_calls:rate5m{grpc_code=~"Unknown|Internal|Unavailable|DataLoss"})
            or 0 * job:tianyuan_calls:rate5m
          ) / job:tianyuan_calls:rate5m

      - record: job:tianyuan_refused_keys:rate5m
        expr: sum by (namespace, job) (rate(tianyuan_server_refused_keys_total[5m]))

      - record: job:tianyuan_limited_calls:rate5m
        expr: sum by (namespace, job) (rate(tianyuan_server_limited_calls_total[5m]))

      # A caller that is over its own limit says nothing about the server's capacity.
      - record: job:tianyuan_shed_calls:ratio_rate5m
        expr: >-
          (
            clamp_min(
              sum without (grpc_code) (job_code:tianyuan_calls:rate5m{grpc_code="ResourceExhausted"})
              - (job:tianyuan_limited_calls:rate5m or 0 * job:tianyuan_calls:rate5m),
              0
            )
            or 0 * job:tianyuan_calls:rate5m
          ) / job:tianyuan_calls:rate5m

      # A stream, a count, a batch or a search takes as long as its caller asks for.
      - record: service:tianyuan_quick_call_seconds:p99_5m
        expr: >-
          histogram_quantile(0.99, sum by (namespace, job, grpc_service, le) (
            rate(grpc_server_handling_seconds_bucket{
              grpc_type="unary",
              grpc_service=~"tianyuan.v1.(Rules|Game)Service",
              grpc_method!~"Score|AskBatch"
            }[5m])
          ))

  - name: tianyuan-limits
    rules:
      # Every replica counts the same games.
      - record: job:tianyuan_open_games:ratio
        expr: max by (namespace, job) (tianyuan_games_open / tianyuan_games_open_limit)

      # Other programs export these names too.
      - record: instance:tianyuan_open_files:ratio
        expr: process_open_fds{job=~"tianyuan-.+"} / process_max_fds

      - record: instance:tianyuan_certificate_left:days
        expr: (tianyuan_server_certificate_expiry_timestamp_seconds - time()) / 86400

  - name: tianyuan-training
    rules:
      # The learner exports this counter too, at zero.
      - record: instance:tianyuan_selfplay_moves:rate5m
        expr: rate(tianyuan_selfplay_moves_total{job="tianyuan-worker"}[5m])

      - record: instance:tianyuan_train_games:rate10m
        expr: rate(tianyuan_train_games_total{job="tianyuan-learner"}[10m])

      - record: instance:tianyuan_train_model_age:seconds
        expr: time() - tianyuan_train_model_published_timestamp_seconds{job="tianyuan-learner"}

      # Measured against the learner, so that a learner that stops does not put every worker behind.
      - record: instance:tianyuan_selfplay_model_lag:seconds
        expr: >-
          clamp_min(
            max by (namespace)
            (tianyuan_train_model_published_timestamp_seconds{job="tianyuan-learner"})
            - on (namespace) group_right ()
            tianyuan_selfplay_model_loaded_timestamp_seconds{job="tianyuan-worker"},
            0
          )
