import { decide } from './decide.ts';
import { dueAt } from './effect.ts';
import { evolve } from './evolve.ts';
import { viewRun } from './view.ts';

/** Drives one run through a machine, as a reducer would. Every entry goes through JSON, as in a journal. */
export function drive(machine, { setup, start = {}, at = 0 }) {
  const machines = { [start.type ?? 'agent:run']: machine };
  let run;
  const send = (input, time = at) => {
    const events = JSON.parse(JSON.stringify(decide(machines, run, { ...input, at: time })));
    if (events.length > 0) run = evolve(machines, run, events, time);
    return events;
  };
  const opening = {
    type: 'start',
    start: { id: 'r', type: 'agent:run', input: { prompt: 'Go.' }, ...start },
    admission: { ok: true, ref: 'a@1', revision: 1, context: start.context ?? {}, setup, warnings: [] },
  };
  return {
    opening,
    started: send(opening),
    send,
    settle: (effectId, outcome, { attempt = 1, at: time = at } = {}) =>
      send({ type: 'settle', effectId, attempt, outcome }, time),
    get run() {
      return run;
    },
    get view() {
      return viewRun(run);
    },
  };
}

/** Gives a driven run a clock, and keeps its events. What falls due is woken as time is passed, and after each input. */
export function clocked(driven) {
  const events = [...driven.started];
  let now = 0;
  function pass(ms = 0) {
    const until = now + ms;
    for (;;) {
      const [due] = driven.run.pending
        .filter((effect) => dueAt(effect) <= until)
        .sort((a, b) => dueAt(a) - dueAt(b));
      if (!due) break;
      now = Math.max(now, dueAt(due));
      events.push(...driven.send({ type: 'wake', effectId: due.id, attempt: due.attempt }, now));
    }
    now = until;
  }
  function send(input) {
    events.push(...driven.send(input, now));
    pass();
  }
  pass();
  return { events, pass, send };
}

export const types = (events) => events.map(({ type }) => type);
