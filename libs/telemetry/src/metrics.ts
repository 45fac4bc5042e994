import { RUN_TYPES } from '@pawl/kernel';
import { counter, histogram, level, type Reading } from './instruments.ts';

const CALL_SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 600];
const RUN_SECONDS = [0.025, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800, 3600, 21_600, 86_400, 604_800];
const LATE_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];

/** What one process counts. Record a figure with, for example, `metrics.calls.of(queue, code).add()`. */
export class Metrics {
  readonly runsStarted = counter('pawl_runs_started_total', ['type'], 'Runs begun, children and forks too.');
  readonly runsEnded = counter('pawl_runs_ended_total', ['type', 'status', 'code'], 'Runs ended.');
  readonly runDuration = histogram(
    'pawl_run_duration_seconds',
    ['type'],
    RUN_SECONDS,
    "From a run's start to its end, with all its waits.",
  );
  readonly startsRefused = counter('pawl_starts_refused_total', [], 'Starts refused for a full backlog.');
  readonly startsRefusedByStore = counter(
    'pawl_store_refused_starts_total',
    [],
    'Starts and forks refused for a store that is nearly full.',
  );

  readonly calls = counter('pawl_calls_total', ['queue', 'code'], 'Attempts at model and tool calls.');
  readonly callDuration = histogram(
    'pawl_call_duration_seconds',
    ['queue'],
    CALL_SECONDS,
    'How long an attempt at a call took.',
  );
  readonly retries = counter('pawl_retries_total', ['queue', 'code'], 'Failed attempts to be made again.');
  readonly redeliveries = counter('pawl_redeliveries_total', ['queue'], 'Jobs that were taken once more.');
  readonly jobsShared = counter(
    'pawl_jobs_shared_total',
    ['queue'],
    'Jobs that were given back for an idle replica.',
  );
  readonly quotaWait = counter('pawl_quota_wait_seconds_total', ['queue'], 'Time spent waiting for quotas.');
  readonly tokens = counter(
    'pawl_tokens_total',
    ['provider', 'model', 'direction'],
    'Tokens that providers reported.',
  );

  readonly timerLateness = histogram(
    'pawl_timer_lateness_seconds',
    [],
    LATE_SECONDS,
    'From when a timer was due until its input was queued.',
  );
  readonly expiryLag = level('pawl_expiry_lag_seconds', 'How long the oldest due expiry has been waiting.');
  readonly indexLosses = counter('pawl_index_losses_total', [], 'Times that the index had lost listings.');

  constructor() {
    // Prometheus sees no increase in a series that begins at 1.
    for (const type of RUN_TYPES) this.runsStarted.of(type);
    this.indexLosses.of();
  }

  read(): Reading[] {
    return (Object.values(this) as { reading: Reading }[]).map(({ reading }) => reading);
  }
}
