// A Slurm of one node, from Debian's slurm-wlm. It keeps everything in one folder, and listens on loopback alone.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Small, so that a batch of a few sessions needs two arrays. */
export const MAX_ARRAY_SIZE = 3;

export async function until(what: string, holds: () => unknown, seconds = 180) {
  for (const end = Date.now() + 1000 * seconds; !holds(); await sleep(200))
    if (Date.now() > end) throw new Error(`Waited in vain for ${what}.`);
}

async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

export class Cluster {
  readonly #folder: string;
  readonly #daemons: ChildProcess[] = [];
  /** With it, Slurm's commands reach this cluster and no other. */
  readonly env: NodeJS.ProcessEnv;

  constructor(folder: string) {
    this.#folder = folder;
    const others = Object.entries(process.env).filter(
      ([name]) => !/^S(LURM|BATCH|QUEUE|CANCEL|INFO)_/.test(name),
    );
    this.env = {
      ...Object.fromEntries(others),
      PATH: `${process.env.PATH}:/usr/sbin`,
      SLURM_CONF: join(folder, 'slurm.conf'),
    };
  }

  run(program: string, ...words: string[]) {
    return execFileSync(program, words, { env: this.env, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  async #daemon(program: string, ...words: string[]) {
    const daemon = spawn(program, words, { env: this.env, stdio: 'ignore', detached: true });
    await once(daemon, 'spawn');
    this.#daemons.push(daemon);
  }

  async start() {
    const at = (name: string) => join(this.#folder, name);
    const [controller, node] = await freePorts(2);
    const { username } = userInfo();
    for (const name of ['state', 'spool']) mkdirSync(at(name), { recursive: true });
    writeFileSync(at('munge.key'), randomBytes(128), { mode: 0o600 });
    writeFileSync(
      at('slurm.conf'),
      `ClusterName=switchyard
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmctldPort=${controller}
SlurmdPort=${node}
SlurmUser=${username}
SlurmdUser=${username}
AuthInfo=socket=${at('munge.socket')}
StateSaveLocation=${at('state')}
SlurmdSpoolDir=${at('spool')}
SlurmctldPidFile=${at('slurmctld.pid')}
SlurmdPidFile=${at('slurmd.pid')}
SlurmctldLogFile=${at('slurmctld.log')}
SlurmdLogFile=${at('slurmd.log')}
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MailProg=/bin/true
MaxArraySize=${MAX_ARRAY_SIZE}
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=localhost Default=YES State=UP
`,
    );
    const files = ['key', 'pid', 'seed', 'log'].map((name) => `--${name}-file=${at(`munge.${name}`)}`);
    await this.#daemon('munged', '--foreground', `--socket=${at('munge.socket')}`, ...files);
    await until('munged', () => existsSync(at('munge.socket')), 20);
    await this.#daemon('slurmctld', '-D');
    await this.#daemon('slurmd', '-D', '-N', 'localhost');
    await until('the node', () => this.run('sinfo', '--noheader', '--format=%T') === 'idle', 60);
  }

  /** The addresses on which its daemons listen for TCP. */
  addresses() {
    return this.run('ss', '--listening', '--tcp', '--numeric', '--processes', '--no-header')
      .split('\n')
      .filter((line) => this.#daemons.some(({ pid }) => line.includes(`pid=${pid},`)))
      .map((line) => line.split(/\s+/)[3]);
  }

  /** The tasks that are queued or running, as 12_3. */
  tasks() {
    return this.run('squeue', '--noheader', '--array', '--format=%i').split('\n').filter(Boolean);
  }

  async stop() {
    const alive = () => this.#daemons.filter(({ exitCode, signalCode }) => exitCode === null && !signalCode);
    try {
      if (alive().length < 3) return;
      this.run('scancel', '--partition=main');
      await until('its jobs to end', () => this.tasks().length === 0, 40);
    } finally {
      for (const daemon of alive().reverse()) {
        daemon.kill();
        await once(daemon, 'exit');
      }
    }
  }
}
