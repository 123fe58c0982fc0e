import type { Vec3 } from "../core/vectors.ts";
import type { Relevancy } from "../schema/replication-options.ts";
import type { Handle } from "./handle.ts";
import type { Page } from "./page.ts";

export type Dormancy = "never" | "awake" | "partial" | "dormant" | "initial";

export function relevancyOf(page: Page, row: number): Relevancy {
  return page.overridesOf(row)?.relevancy ?? page.type.relevancy;
}

/** What the store knows of a group. */
export interface Membership {
  has(peer: object): boolean;
  /** The entities that are in it. */
  readonly _entities: Set<Handle>;
}

/** One entity's own replication settings. Most entities have none, and follow their type. */
export class Overrides {
  hidden = false;
  cullDistance: number | undefined = undefined;
  relevancy: Relevancy | undefined = undefined;
  priority: number | undefined = undefined;
  updatesPerSecond: number | undefined = undefined;
  instigator: Handle | undefined = undefined;
  controller: object | undefined = undefined;
  group: Membership | undefined = undefined;
  parent: Handle | undefined = undefined;
  readonly offset: Vec3 = { x: 0, y: 0, z: 0 };
  turnsWithParent = false;
  dormancy: Dormancy;
  /** While `dormancy` is "partial": the peers that it is dormant for, each with the tick since which it has been. */
  readonly dormantFor = new Map<object, number>();
  /** Changes up to this tick are sent, whatever its dormancy and its rate. */
  flushedAt = -Infinity;
  /** The entities that it instigated, and those attached to it. */
  readonly instigated = new Set<Handle>();
  readonly attached = new Set<Handle>();

  constructor(isPlaced: boolean) {
    this.dormancy = isPlaced ? "initial" : "awake";
  }

  /** Undoes the links between a despawning entity and others, and returns those whose relevancy may now differ. */
  unlink(entity: Handle): Handle[] {
    this.group?._entities.delete(entity);
    this.instigator?._overrides.instigated.delete(entity);
    this.parent?._overrides.attached.delete(entity);
    if (this.instigated.size + this.attached.size === 0) return [];
    for (const other of this.instigated) other._overrides.instigator = undefined;
    for (const other of this.attached) other._overrides.parent = undefined;
    return [...this.instigated, ...this.attached];
  }
}
