# The scrape job must be called `pawl`, and label each target with its `component`.
# Every inbox serves the fleet-wide gauges, so those are aggregated with `max`.
groups:
  - name: pawl
    rules:
      - alert: PawlServiceMissing
        expr: |
          max by (namespace, component) (up{job="pawl", component=~"gateway|reducer|timer|inbox"}) == 0
          or max by (component) (
            absent(up{job="pawl", component="gateway"}) or absent(up{job="pawl", component="reducer"})
            or absent(up{job="pawl", component="timer"}) or absent(up{job="pawl", component="inbox"})
          )
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'No {{ $labels.component }} is running.'
          runbook_url: docs/runbook.md#pawlservicemissing

      - alert: PawlNotReady
        expr: pawl_ready == 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot take work.'
          runbook_url: docs/runbook.md#pawlnotready

      - alert: PawlStoreUnreadable
        expr: max by (namespace, collector) (pawl_collector_up) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'No inbox can read the figures of the {{ $labels.collector }}.'
          runbook_url: docs/runbook.md#pawlstoreunreadable

      - alert: PawlStoreFillingUp
        expr: |
          max by (namespace, limit) (pawl_store_used_bytes)
          > 4 * min by (namespace, limit) (pawl_store_bytes_for_starts)
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'The store nears its limit: {{ $labels.limit }}.'
          runbook_url: docs/runbook.md#pawlstorefillingup

      - alert: PawlStoreRefusesStarts
        expr: max by (namespace) (pawl_store_refuses_starts) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'The store is nearly full, and starts are refused.'
          runbook_url: docs/runbook.md#pawlstorerefusesstarts

      - alert: PawlStoreFull
        expr: max by (namespace) (pawl_store_refuses_writes) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'The store is full, and runs cannot go on.'
          runbook_url: docs/runbook.md#pawlstorefull

      - alert: PawlStoreLossy
        expr: max by (namespace) (pawl_store_lossy_settings) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'A stream has a setting that loses records.'
          runbook_url: docs/runbook.md#pawlstorelossy

      - alert: PawlIndexKeepsGettingLost
        expr: max by (namespace) (increase(pawl_index_losses_total[1h])) > 2.5
        labels: { severity: warning }
        annotations:
          summary: Redis keeps losing the index, and lists are refused while it is rebuilt.
          runbook_url: docs/runbook.md#pawlindexkeepsgettinglost

      - alert: PawlQueueUnserved
        expr: |
          max by (namespace, queue) (pawl_queue_demand) > 0
          and max by (namespace, queue) (pawl_queue_workers) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.queue }} has jobs and no worker.'
          runbook_url: docs/runbook.md#pawlqueueunserved

      - alert: PawlQueueBehind
        expr: |
          max by (namespace, queue) (pawl_queue_oldest_age_seconds) > 120
          and max by (namespace, queue) (pawl_queue_jobs{state="waiting"}) > 0
          and max by (namespace, queue) (pawl_queue_throttled_jobs) == 0
          and max by (namespace, queue) (pawl_queue_workers) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'Jobs of {{ $labels.queue }} wait for a free worker.'
          runbook_url: docs/runbook.md#pawlqueuebehind

      # An entry that keeps failing counts as in flight, so PawlQueueBehind would miss it.
      - alert: PawlRelayBehind
        expr: max by (namespace) (pawl_queue_oldest_age_seconds{queue="reducer.relay"}) > 120
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'Entries of the journal wait for the relay.'
          runbook_url: docs/runbook.md#pawlrelaybehind

      - alert: PawlQuotaExhausted
        expr: |
          max by (namespace, queue) (pawl_queue_oldest_age_seconds) > 120
          and max by (namespace, queue) (pawl_queue_throttled_jobs) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Jobs of {{ $labels.queue }} wait for a quota. More workers cannot help.'
          runbook_url: docs/runbook.md#pawlquotaexhausted

      - alert: PawlStartsRefused
        expr: sum by (namespace) (rate(pawl_starts_refused_total[5m])) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'The backlog is full, and starts are refused.'
          runbook_url: docs/runbook.md#pawlstartsrefused

      - alert: PawlRunsFailing
        expr: |
          sum by (namespace, type) (rate(pawl_runs_ended_total{status="failed"}[10m]))
          / sum by (namespace, type) (rate(pawl_runs_ended_total[10m])) > 0.1
          and sum by (namespace, type) (increase(pawl_runs_ended_total{status="failed"}[10m])) >= 5
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: 'More than a tenth of the {{ $labels.type }} runs fail.'
          runbook_url: docs/runbook.md#pawlrunsfailing

      - alert: PawlCallsRetried
        expr: |
          sum by (namespace, queue) (rate(pawl_retries_total[5m]))
          / sum by (namespace, queue) (rate(pawl_calls_total[5m])) > 0.2
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'More than a fifth of the calls on {{ $labels.queue }} must be made again.'
          runbook_url: docs/runbook.md#pawlcallsretried

      - alert: PawlJobsRedelivered
        # A job that one replica gives back for another is delivered again too.
        expr: |
          sum by (namespace, queue) (rate(pawl_redeliveries_total[5m])) > 0
          unless sum by (namespace, queue) (rate(pawl_redeliveries_total[5m]))
          <= 1.5 * sum by (namespace, queue) (rate(pawl_jobs_shared_total[5m]))
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Jobs of {{ $labels.queue }} keep coming back.'
          runbook_url: docs/runbook.md#pawljobsredelivered

      - alert: PawlTimersLate
        expr: histogram_quantile(0.99, sum by (namespace, le) (rate(pawl_timer_lateness_seconds_bucket[5m]))) > 5
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Timers fire more than 5 seconds late.'
          runbook_url: docs/runbook.md#pawltimerslate

      - alert: PawlExpiryBehind
        expr: max by (namespace) (pawl_expiry_lag_seconds) > 3600
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Runs expire more than an hour late.'
          runbook_url: docs/runbook.md#pawlexpirybehind

      - alert: PawlIncidents
        expr: max by (namespace) (pawl_incidents) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Some runs are stuck on a call that keeps failing.'
          runbook_url: docs/runbook.md#pawlincidents

      - alert: PawlDeadLetters
        expr: max by (namespace) (pawl_dead_letters) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: 'Some messages could not be used.'
          runbook_url: docs/runbook.md#pawldeadletters
