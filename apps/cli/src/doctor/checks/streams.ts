import type { Check, Finding } from '../check.ts';

/** Whether the streams can be made, take writes, and keep what they are given. */
export const streams: Check = async (installation) => {
  const survey = await installation.nats();
  if (!survey) return [];
  const { lossySettings, overlap, writeFault } = survey;
  const findings = lossySettings.map(({ problem, fix }): Finding => ({
    status: 'fail',
    message: problem,
    fix,
  }));
  if (overlap !== undefined) findings.push({ status: 'fail', message: overlap });
  if (writeFault !== undefined) {
    findings.push({
      status: 'fail',
      message: `JetStream does not take writes: ${writeFault}.`,
      fix: 'After a disk error, free or mend the disk and restart that server. A cluster needs a majority of its servers.',
    });
  }
  if (findings.length > 0 || survey.streams.length === 0) return findings;
  return [{ status: 'ok', message: 'JetStream answers, and no stream has a setting that loses records.' }];
};
