import { expect, test } from 'vitest';
import { installCommands } from './install-commands.ts';

const lines = (managers, { root = true, programs = ['nats-server', 'redis-server'] } = {}) =>
  installCommands(programs, { root, has: (name) => managers.includes(name) }).map((command) =>
    command.join(' '),
  );

test('apt-get updates its lists, then installs only what is missing', () => {
  expect(lines(['apt-get', 'brew'], { programs: ['redis-server'] })).toEqual([
    expect.stringMatching(/^env DEBIAN_FRONTEND=noninteractive apt-get .* update$/),
    expect.stringMatching(/ install -y --no-install-recommends redis-server$/),
  ]);
});

test('apt-get installs Chromium as its headless shell', () => {
  expect(lines(['apt-get'], { programs: ['postgres'] })[1]).toMatch(/ postgresql$/);
  expect(lines(['apt-get'], { programs: ['chromium'] })[1]).toMatch(/ chromium-headless-shell$/);
});

test.each([
  ['dnf', 'sudo -n dnf install -y nats-server redis'],
  ['apk', 'sudo -n apk add --no-cache nats-server redis'],
  ['pacman', 'sudo -n pacman -Sy --noconfirm --needed nats-server redis'],
  ['brew', 'brew install nats-server redis'],
])('an ordinary user of %s runs: %s', (manager, command) => {
  expect(lines([manager], { root: false })).toEqual([command]);
});

test('a system without a known package manager gets no commands', () => {
  expect(lines([])).toEqual([]);
});
