import { existsSync } from 'node:fs';
import { parseSkill, parseSpec, type AgentSpec } from '@pawl/agent';
import type { Config } from '@pawl/config';
import {
  storeFile,
  surveyDisk,
  surveyFleet,
  surveyNats,
  surveyStore,
  type Fleet,
  type NatsSurvey,
  type StoreSurvey,
} from '@pawl/host';
import type { Capacity } from '@pawl/ports';
import { findOwner, type Owner } from '../connection/owner.ts';

const EMPTY: StoreSurvey = { definitions: [], tools: [] };

/** The installation that the checks examine. Each part is fetched once, when it is first asked for, and no store is made for it. */
export class Installation {
  private natsSurvey?: Promise<NatsSurvey>;
  private storeSurvey?: Promise<StoreSurvey | undefined>;

  constructor(
    readonly config: Config,
    /** The monitoring endpoints of NATS servers. */
    readonly monitors: readonly URL[],
  ) {}

  get isEmbedded(): boolean {
    const { natsUrl, dbosUrl, url } = this.config;
    return (natsUrl ?? dbosUrl ?? url) === undefined;
  }

  /** Only a gateway is known, and nothing of what is behind it. */
  get isRemote(): boolean {
    return this.config.url !== undefined && this.config.natsUrl === undefined;
  }

  /** Absent unless the mesh is configured. */
  async nats(): Promise<NatsSurvey | undefined> {
    const { natsUrl } = this.config;
    return natsUrl === undefined ? undefined : (this.natsSurvey ??= surveyNats(natsUrl, this.config));
  }

  /** Absent where there is no store yet, or none that can be measured from here. */
  async capacity(): Promise<Capacity | undefined> {
    if (this.isEmbedded) return existsSync(storeFile(this.config)) ? surveyDisk(this.config) : undefined;
    const nats = await this.nats();
    return nats?.journal && nats.capacity;
  }

  /** Absent unless the mesh is configured, and while it cannot be opened. */
  async fleet(): Promise<Fleet | undefined> {
    const nats = await this.nats();
    if (!nats || !canBeOpened(nats)) return undefined;
    return nats.streams.length === 0 ? { processes: [], queues: [] } : surveyFleet(this.config);
  }

  async owner(): Promise<Owner | undefined> {
    return this.isEmbedded ? findOwner(this.config.dataDir) : undefined;
  }

  /** Absent when only another process can open it, or while a mesh cannot be opened. */
  store(): Promise<StoreSurvey | undefined> {
    return (this.storeSurvey ??= this.readStore());
  }

  /** The specs of some sources, under this configuration's defaults. One that needs other defaults has none. */
  specsOf(definitions: StoreSurvey['definitions']): { ref: string; spec?: AgentSpec }[] {
    return definitions.flatMap(({ ref, source }) => {
      const parsed = parseSpec(source, this.config.defaults);
      if (!parsed.ok && parseSkill(source)?.isAgentSpec === false) return [];
      return { ref, spec: parsed.ok ? parsed.spec : undefined };
    });
  }

  private async readStore(): Promise<StoreSurvey | undefined> {
    const nats = await this.nats();
    if (nats && !canBeOpened(nats)) return undefined;
    if (nats) return nats.streams.length === 0 ? EMPTY : surveyStore(this.config);
    if (!this.isEmbedded || (await this.owner())) return undefined;
    return existsSync(storeFile(this.config)) ? surveyStore(this.config) : EMPTY;
  }
}

/** Not while its journal awaits the upgrade, or its streams are such that a command would refuse them. */
function canBeOpened({ journal, lossySettings, overlap }: NatsSurvey): boolean {
  return journal?.isUpgraded !== false && lossySettings.length === 0 && overlap === undefined;
}
