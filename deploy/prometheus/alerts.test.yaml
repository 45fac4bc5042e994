# Each alert fires in its first case, and stays quiet in a case that resembles it.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="pawl", component="gateway"}', values: 1x40 }
      - { series: 'up{job="pawl", component="reducer"}', values: 1x40 }
      - { series: 'up{job="pawl", component="timer"}', values: 0x40 }
    alert_rule_test:
      - alertname: PawlServiceMissing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'critical', component: 'inbox' }
            exp_annotations:
              summary: No inbox is running.
              runbook_url: docs/runbook.md#pawlservicemissing
          - exp_labels: { severity: 'critical', component: 'timer' }
            exp_annotations:
              summary: No timer is running.
              runbook_url: docs/runbook.md#pawlservicemissing
  - interval: 1m
    input_series:
      - { series: 'up{job="pawl", component="gateway"}', values: 1x40 }
      - { series: 'up{job="pawl", component="reducer"}', values: 1x40 }
      - { series: 'up{job="pawl", component="timer"}', values: 1x40 }
      - { series: 'up{job="pawl", component="timer", instance="b"}', values: 0x40 }
      - { series: 'up{job="pawl", component="inbox"}', values: 1x40 }
    alert_rule_test:
      - { alertname: PawlServiceMissing, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_ready{instance="a"}', values: 0x40 }
    alert_rule_test:
      - alertname: PawlNotReady
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'critical', instance: 'a' }
            exp_annotations:
              summary: a cannot take work.
              runbook_url: docs/runbook.md#pawlnotready
  - interval: 1m
    input_series:
      - { series: 'pawl_ready{instance="a"}', values: 1x28 0 0 1x9 }
    alert_rule_test:
      - { alertname: PawlNotReady, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_collector_up{collector="index"}', values: 0x40 }
    alert_rule_test:
      - alertname: PawlStoreUnreadable
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'warning', collector: 'index' }
            exp_annotations:
              summary: No inbox can read the figures of the index.
              runbook_url: docs/runbook.md#pawlstoreunreadable
  - interval: 1m
    input_series:
      - { series: 'pawl_collector_up{collector="index", instance="a"}', values: 0x40 }
      - { series: 'pawl_collector_up{collector="index", instance="b"}', values: 1x40 }
    alert_rule_test:
      - { alertname: PawlStoreUnreadable, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_index_losses_total{instance="a"}', values: 0+1x40 }
    alert_rule_test:
      - alertname: PawlIndexKeepsGettingLost
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'warning' }
            exp_annotations:
              summary: Redis keeps losing the index, and lists are refused while it is rebuilt.
              runbook_url: docs/runbook.md#pawlindexkeepsgettinglost
  - interval: 1m
    input_series:
      - { series: 'pawl_index_losses_total{instance="a"}', values: 0x20 1x20 }
    alert_rule_test:
      - { alertname: PawlIndexKeepsGettingLost, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_queue_demand{queue="tool.crm"}', values: 3x40 }
      - { series: 'pawl_queue_workers{queue="tool.crm"}', values: 0x40 }
    alert_rule_test:
      - alertname: PawlQueueUnserved
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'critical', queue: 'tool.crm' }
            exp_annotations:
              summary: tool.crm has jobs and no worker.
              runbook_url: docs/runbook.md#pawlqueueunserved
  - interval: 1m
    input_series:
      - { series: 'pawl_queue_demand{queue="tool.crm"}', values: 0x40 }
      - { series: 'pawl_queue_workers{queue="tool.crm"}', values: 0x40 }
    alert_rule_test:
      - { alertname: PawlQueueUnserved, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_queue_oldest_age_seconds{queue="tool.crm"}', values: 300x40 }
      - { series: 'pawl_queue_jobs{queue="tool.crm", state="waiting"}', values: 50x40 }
      - { series: 'pawl_queue_throttled_jobs{queue="tool.crm"}', values: 0x40 }
      - { series: 'pawl_queue_workers{queue="tool.crm"}', values: 2x40 }
    alert_rule_test:
      - alertname: PawlQueueBehind
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'warning', queue: 'tool.crm' }
            exp_annotations:
              summary: Jobs of tool.crm wait for a free worker.
              runbook_url: docs/runbook.md#pawlqueuebehind
  - interval: 1m
    input_series:
      - { series: 'pawl_queue_oldest_age_seconds{queue="tool.crm"}', values: 300x40 }
      - { series: 'pawl_queue_jobs{queue="tool.crm", state="waiting"}', values: 50x40 }
      - { series: 'pawl_queue_throttled_jobs{queue="tool.crm"}', values: 50x40 }
      - { series: 'pawl_queue_workers{queue="tool.crm"}', values: 2x40 }
    alert_rule_test:
      - { alertname: PawlQueueBehind, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_queue_oldest_age_seconds{queue="tool.crm"}', values: 300x40 }
      - { series: 'pawl_queue_throttled_jobs{queue="tool.crm"}', values: 50x40 }
    alert_rule_test:
      - alertname: PawlQuotaExhausted
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'warning', queue: 'tool.crm' }
            exp_annotations:
              summary: Jobs of tool.crm wait for a quota. More workers cannot help.
              runbook_url: docs/runbook.md#pawlquotaexhausted
  - interval: 1m
    input_series:
      - { series: 'pawl_queue_oldest_age_seconds{queue="tool.crm"}', values: 5x40 }
      - { series: 'pawl_queue_throttled_jobs{queue="tool.crm"}', values: 50x40 }
    alert_rule_test:
      - { alertname: PawlQuotaExhausted, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_starts_refused_total', values: 0+5x40 }
    alert_rule_test:
      - alertname: PawlStartsRefused
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'critical' }
            exp_annotations:
              summary: The backlog is full, and starts are refused.
              runbook_url: docs/runbook.md#pawlstartsrefused
  - interval: 1m
    input_series:
      - { series: 'pawl_starts_refused_total', values: 7x40 }
    alert_rule_test:
      - { alertname: PawlStartsRefused, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_runs_ended_total{type="agent:run", status="failed"}', values: 0+2x40 }
      - { series: 'pawl_runs_ended_total{type="agent:run", status="completed"}', values: 0+10x40 }
    alert_rule_test:
      - alertname: PawlRunsFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'critical', type: 'agent:run' }
            exp_annotations:
              summary: More than a tenth of the agent:run runs fail.
              runbook_url: docs/runbook.md#pawlrunsfailing
  - interval: 1m
    input_series:
      - { series: 'pawl_runs_ended_total{type="agent:run", status="failed"}', values: 0+2x40 }
      - { series: 'pawl_runs_ended_total{type="agent:run", status="completed"}', values: 0+100x40 }
    alert_rule_test:
      - { alertname: PawlRunsFailing, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_retries_total{queue="tool.crm"}', values: 0+30x40 }
      - { series: 'pawl_calls_total{queue="tool.crm"}', values: 0+100x40 }
    alert_rule_test:
      - alertname: PawlCallsRetried
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'warning', queue: 'tool.crm' }
            exp_annotations:
              summary: More than a fifth of the calls on tool.crm must be made again.
              runbook_url: docs/runbook.md#pawlcallsretried
  - interval: 1m
    input_series:
      - { series: 'pawl_retries_total{queue="tool.crm"}', values: 0+5x40 }
      - { series: 'pawl_calls_total{queue="tool.crm"}', values: 0+100x40 }
    alert_rule_test:
      - { alertname: PawlCallsRetried, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_redeliveries_total{queue="tool.crm"}', values: 0+1x40 }
    alert_rule_test:
      - alertname: PawlJobsRedelivered
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'warning', queue: 'tool.crm' }
            exp_annotations:
              summary: Jobs of tool.crm keep coming back.
              runbook_url: docs/runbook.md#pawljobsredelivered
  - interval: 1m
    input_series:
      - { series: 'pawl_redeliveries_total{queue="tool.crm"}', values: 0x27 40x12 }
      - { series: 'pawl_redeliveries_total{queue="tool.kb"}', values: 0+9x40 }
      - { series: 'pawl_jobs_shared_total{queue="tool.kb"}', values: 0+9x40 }
    alert_rule_test:
      - { alertname: PawlJobsRedelivered, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_timer_lateness_seconds_bucket{le="1"}', values: 0+5x40 }
      - { series: 'pawl_timer_lateness_seconds_bucket{le="30"}', values: 0+10x40 }
      - { series: 'pawl_timer_lateness_seconds_bucket{le="+Inf"}', values: 0+10x40 }
    alert_rule_test:
      - alertname: PawlTimersLate
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'warning' }
            exp_annotations:
              summary: Timers fire more than 5 seconds late.
              runbook_url: docs/runbook.md#pawltimerslate
  - interval: 1m
    input_series:
      - { series: 'pawl_timer_lateness_seconds_bucket{le="1"}', values: 0+10x40 }
      - { series: 'pawl_timer_lateness_seconds_bucket{le="30"}', values: 0+10x40 }
      - { series: 'pawl_timer_lateness_seconds_bucket{le="+Inf"}', values: 0+10x40 }
    alert_rule_test:
      - { alertname: PawlTimersLate, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_incidents', values: 2x40 }
    alert_rule_test:
      - alertname: PawlIncidents
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'warning' }
            exp_annotations:
              summary: Some runs are stuck on a call that keeps failing.
              runbook_url: docs/runbook.md#pawlincidents
  - interval: 1m
    input_series:
      - { series: 'pawl_incidents', values: 0x24 2x15 }
    alert_rule_test:
      - { alertname: PawlIncidents, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_dead_letters', values: 1x40 }
    alert_rule_test:
      - alertname: PawlDeadLetters
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'warning' }
            exp_annotations:
              summary: Some messages could not be used.
              runbook_url: docs/runbook.md#pawldeadletters
  - interval: 1m
    input_series:
      - { series: 'pawl_dead_letters', values: 0x40 }
    alert_rule_test:
      - { alertname: PawlDeadLetters, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_queue_oldest_age_seconds{queue="reducer.relay"}', values: 0+60x40 }
    alert_rule_test:
      - alertname: PawlRelayBehind
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'critical' }
            exp_annotations:
              summary: Entries of the journal wait for the relay.
              runbook_url: docs/runbook.md#pawlrelaybehind
  - interval: 1m
    input_series:
      - { series: 'pawl_queue_oldest_age_seconds{queue="reducer.relay"}', values: 30x40 }
      - { series: 'pawl_queue_oldest_age_seconds{queue="tool.orders"}', values: 0+60x40 }
    alert_rule_test:
      - { alertname: PawlRelayBehind, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_store_used_bytes{limit="server"}', values: 850x40 }
      - { series: 'pawl_store_bytes_for_starts{limit="server"}', values: 150x40 }
    alert_rule_test:
      - alertname: PawlStoreFillingUp
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'warning', limit: 'server' }
            exp_annotations:
              summary: 'The store nears its limit: server.'
              runbook_url: docs/runbook.md#pawlstorefillingup
  - interval: 1m
    input_series:
      - { series: 'pawl_store_used_bytes{limit="server"}', values: 700x40 }
      - { series: 'pawl_store_bytes_for_starts{limit="server"}', values: 300x40 }
    alert_rule_test:
      - { alertname: PawlStoreFillingUp, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_store_refuses_starts', values: 1x40 }
    alert_rule_test:
      - alertname: PawlStoreRefusesStarts
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'critical' }
            exp_annotations:
              summary: 'The store is nearly full, and starts are refused.'
              runbook_url: docs/runbook.md#pawlstorerefusesstarts
  - interval: 1m
    input_series:
      - { series: 'pawl_store_refuses_starts', values: 1x20 0x20 }
    alert_rule_test:
      - { alertname: PawlStoreRefusesStarts, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_store_refuses_writes', values: 1x40 }
    alert_rule_test:
      - alertname: PawlStoreFull
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'critical' }
            exp_annotations:
              summary: 'The store is full, and runs cannot go on.'
              runbook_url: docs/runbook.md#pawlstorefull
  - interval: 1m
    input_series:
      - { series: 'pawl_store_refuses_writes', values: 1x20 0x20 }
    alert_rule_test:
      - { alertname: PawlStoreFull, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_store_lossy_settings', values: 1x40 }
    alert_rule_test:
      - alertname: PawlStoreLossy
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'critical' }
            exp_annotations:
              summary: 'A stream has a setting that loses records.'
              runbook_url: docs/runbook.md#pawlstorelossy
  - interval: 1m
    input_series:
      - { series: 'pawl_store_lossy_settings', values: 1x20 0x20 }
    alert_rule_test:
      - { alertname: PawlStoreLossy, eval_time: 30m, exp_alerts: [] }

  - interval: 1m
    input_series:
      - { series: 'pawl_expiry_lag_seconds{instance="a"}', values: 4000x40 }
      - { series: 'pawl_expiry_lag_seconds{instance="gateway"}', values: 0x40 }
    alert_rule_test:
      - alertname: PawlExpiryBehind
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: 'warning' }
            exp_annotations:
              summary: Runs expire more than an hour late.
              runbook_url: docs/runbook.md#pawlexpirybehind
  - interval: 1m
    input_series:
      - { series: 'pawl_expiry_lag_seconds{instance="a"}', values: 600x40 }
    alert_rule_test:
      - { alertname: PawlExpiryBehind, eval_time: 30m, exp_alerts: [] }
