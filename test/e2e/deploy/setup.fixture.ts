import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { currentNats } from '@pawl/servers';
import { unpackFromDebian } from '../../support/servers/src/debian.ts';
import { aptCommands } from '../../support/servers/src/install-commands.ts';
import { which } from '../../support/servers/src/locate.ts';
import { MODELS } from './cluster.fixture.ts';
import { CACHE, run, scratch } from './programs.fixture.ts';

const CONDA = join(CACHE, 'conda');
const FROM_CONDA = {
  helm: 'kubernetes-helm=4',
  kubectl: 'kubernetes-client=1.34',
  'kube-apiserver': 'kubernetes-server=1.34',
  etcd: 'etcd',
  'docker-compose': 'docker-compose',
};
/** Each package, by a file that it brings. */
const FROM_DEBIAN = {
  '/usr/bin/go': 'golang-go',
  '/usr/bin/protoc': 'protobuf-compiler',
  '/usr/share/gocode/src/google.golang.org/protobuf': 'golang-google-protobuf-dev',
  '/usr/share/gocode/src/github.com/nats-io/nats.go': 'golang-github-nats-io-go-nats-dev',
};

/** Fetches what is missing, and lays out the files of the image. */
export async function setup({ provide }) {
  await mkdir(CACHE, { recursive: true });
  process.env.PATH = [join(CONDA, 'bin'), CACHE, process.env.PATH].join(delimiter);

  if (!Object.keys(FROM_CONDA).every(which)) {
    if (!which('micromamba'))
      throw new Error(`Install micromamba, or else each of ${Object.keys(FROM_CONDA).join(', ')}.`);
    const channel = ['--override-channels', '-c', 'conda-forge'];
    await fetching(['micromamba', 'create', '-y', '-p', CONDA, ...channel, ...Object.values(FROM_CONDA)]);
  }
  if (!which('promtool')) {
    const promtool = { suite: 'forky', name: 'promtool', file: 'usr/bin/promtool' };
    await unpackFromDebian(promtool, join(CACHE, 'promtool'));
  }
  await currentNats();
  if (!Object.keys(FROM_DEBIAN).every((file) => existsSync(file))) {
    const sudo = process.getuid() === 0 ? [] : ['sudo', '-n'];
    for (const command of aptCommands(Object.values(FROM_DEBIAN))) await fetching([...sudo, ...command]);
  }
  for (const { spec, archive } of MODELS) {
    if (!existsSync(archive)) await fetching(['npm', 'pack', spec, '--pack-destination', CACHE]);
  }

  const image = await scratch();
  await run('sh', ['deploy/assemble.sh', image]);
  provide('image', image);
}

function fetching([program, ...args]) {
  console.error(`Fetching: ${[program, ...args].join(' ')}`);
  return run(program, args);
}
