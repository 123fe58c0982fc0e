import { show } from "../core/errors.ts";
import { toWorldPoint, type Vec2, type Vec3 } from "../core/vectors.ts";
import {
  checkedChoice,
  checkedDistance,
  checkedPriority,
  checkedRate,
  checkedRelevancy,
  type Relevancy,
  type ReplicationOptions,
} from "../schema/replication-options.ts";
import { markCarried } from "../store/attachments.ts";
import type { Handle } from "../store/handle.ts";
import type { Dormancy, Overrides } from "../store/overrides.ts";
import type { Store } from "../store/store.ts";
import type { Entity } from "./entity.ts";
import { Group } from "./group.ts";
import type { Peer } from "./peer.ts";

/** What `spawn` can set in an entity's `net`. */
export interface NetOptions extends ReplicationOptions {
  readonly hidden?: boolean;
  readonly instigator?: Entity;
  readonly controller?: Peer;
  readonly group?: Group;
  readonly dormancy?: ChosenDormancy;
}

/** The other two states follow from `setDormantFor` and from being placed in the level. */
type ChosenDormancy = Exclude<Dormancy, "partial" | "initial">;

const HOW_TO_BECOME = new Map<Dormancy, string>([
  ["partial", "call setDormantFor(peer, true)"],
  ["initial", "put the entity in defineGame({ level }) with place()"],
]);

export interface AttachOptions {
  /** Whether it also takes its parent's `rotation` or `yaw` (default `false`). */
  readonly turns?: boolean;
}

/** One entity's own say in who gets it, and when. Changes take effect in the same tick. */
export class Net {
  private readonly entity: Handle;
  private readonly store: Store;

  /** @internal */
  constructor(entity: Handle) {
    this.entity = entity;
    this.store = entity._page.store;
  }

  /** A hidden entity is not seen by distance. */
  get hidden(): boolean {
    return this.present?.hidden ?? false;
  }

  set hidden(hidden: boolean) {
    if (typeof hidden !== "boolean")
      throw new TypeError(`${this.path("hidden")}: ${show(hidden)} is not true or false`);
    if (hidden !== this.hidden) this.edit("hidden").hidden = hidden;
  }

  get relevancy(): Relevancy {
    return this.present?.relevancy ?? this.entity._type.relevancy;
  }

  set relevancy(relevancy: Relevancy) {
    if (checkedRelevancy(this.entity._type.name, relevancy) === this.relevancy) return;
    if (relevancy === "as-owner")
      this.store.ownership.checkLeader(this.entity, this.entity.owner, this.path("relevancy"));
    this.edit("relevancy").relevancy = relevancy;
  }

  get cullDistance(): number {
    return this.present?.cullDistance ?? this.entity._type.cullDistance;
  }

  set cullDistance(metres: number) {
    const { _page: page, _row: row, _type: type } = this.entity;
    if (type.place === undefined) throw new TypeError(`${this.path("cullDistance")}: this needs a t.position() field`);
    if (checkedDistance(this.path("cullDistance"), metres) === this.cullDistance) return;
    const overrides = this.edit("cullDistance");
    this.store.space.remove(page, row);
    overrides.cullDistance = metres;
    page.parts[type.place.part.position].touch(row, type.place.path);
  }

  /** The base priority; `undefined` stands for the default. */
  get priority(): number | undefined {
    return this.present?.priority ?? this.entity._type.priority;
  }

  set priority(priority: number | undefined) {
    this.retime("priority").priority = checkedPriority(this.entity._type.name, priority);
  }

  get updatesPerSecond(): number {
    return this.present?.updatesPerSecond ?? this.entity._type.updatesPerSecond;
  }

  set updatesPerSecond(rate: number) {
    this.retime("updatesPerSecond").updatesPerSecond = checkedRate(this.entity._type.name, rate);
    this.updateRestraint();
  }

  /** The entity that caused this one, such as an arrow's archer. A peer always sees what its character instigated. */
  get instigator(): Entity | undefined {
    return this.present?.instigator as never;
  }

  set instigator(entity: Entity | undefined) {
    const instigator = entity === undefined ? undefined : this.store.entityOf(entity, this.path("instigator"));
    const overrides = this.edit("instigator");
    overrides.instigator?._overrides.instigated.delete(this.entity);
    overrides.instigator = instigator?.alive ? instigator : undefined;
    overrides.instigator?._overrides.instigated.add(this.entity);
  }

  /** The peer that gets its `predictingOnly` fields. By default, that is its owner while it is that peer's view target. */
  get controller(): Peer | undefined {
    return this.present?.controller as never;
  }

  set controller(peer: Peer | undefined) {
    this.edit("controller").controller = peer === undefined ? undefined : this.checkedPeer(peer, "controller");
    if (peer !== undefined) peer.lastControlled = this.entity;
  }

  /** The group that its `"group"` or `"group-only"` relevancy and its `groupOnly` fields refer to. */
  get group(): Group | undefined {
    return this.present?.group as never;
  }

  set group(group: Group | undefined) {
    if (group !== undefined && !(group instanceof Group && group.replication.store === this.store)) {
      throw new TypeError(
        `${this.path("group")}: ${show(group)} is not a group of this server; use server.createGroup()`,
      );
    }
    const overrides = this.edit("group");
    overrides.group?._entities.delete(this.entity);
    overrides.group = group;
    group?._entities.add(this.entity);
  }

  /** The entity that this one is attached to. */
  get parent(): Entity | undefined {
    return this.present?.parent as never;
  }

  /** Makes it follow `parent`, at an offset that turns with the parent, and be seen by whoever sees that. */
  attachTo(
    parent: Entity,
    offset: Readonly<Vec2 | Vec3> = { x: 0, y: 0, z: 0 },
    { turns = false }: AttachOptions = {},
  ): void {
    const path = this.path("attachTo");
    const leader = this.store.entityOf(parent, path);
    const checkedOffset = toWorldPoint(offset, path);
    const axes = [this.entity, leader].map(({ _type }) => _type.facing?.field.axes.length);
    if (turns && (axes[0] === undefined || axes[0] !== axes[1])) {
      throw new TypeError(
        `${path}: to turn together, both need a "rotation" or "yaw" field, and both angles or both quaternions`,
      );
    }
    this.store.editCopies(() => this.store.beginEdit(leader, "net.attachTo"));
    const overrides = this.edit("attachTo");
    this.store.ownership.checkLeader(this.entity, leader, path);
    this.detach();
    overrides.parent = leader;
    overrides.turnsWithParent = turns;
    Object.assign(overrides.offset, checkedOffset);
    leader._overrides.attached.add(this.entity);
    leader._page.leading |= 1 << leader._row;
    markCarried(this.entity);
    this.store.settle();
  }

  /** Leaves it where it is. This also happens when its parent despawns. */
  detach(): void {
    const overrides = this.edit("detach");
    this.store.settle();
    overrides.parent?._overrides.attached.delete(this.entity);
    overrides.parent = undefined;
  }

  /** `"dormant"` holds its changes back until a `flush`. What was written up to this tick is still sent. */
  get dormancy(): Dormancy {
    return this.present?.dormancy ?? ((this.entity._page.placed >>> this.entity._row) & 1 ? "initial" : "awake");
  }

  set dormancy(dormancy: ChosenDormancy) {
    if (dormancy === this.dormancy) return;
    const how = HOW_TO_BECOME.get(dormancy);
    if (how !== undefined) throw new RangeError(`${this.path("dormancy")}: ${show(dormancy)} is not assigned; ${how}`);
    const chosen = checkedChoice(this.path("dormancy"), dormancy, ["never", "awake", "dormant"] as const);
    if (chosen === "dormant") this.checkMaySleep();
    const overrides = this.retime("dormancy");
    overrides.dormancy = chosen;
    overrides.dormantFor.clear();
    if (chosen === "dormant") overrides.flushedAt = this.store.capturedTick + 1;
    this.updateRestraint();
  }

  /** Holds its changes back from one peer, or stops doing so. Meanwhile `dormancy` reads `"partial"`. */
  setDormantFor(peer: Peer, isDormant: boolean): void {
    this.checkedPeer(peer, "setDormantFor");
    if (isDormant) this.checkMaySleep();
    if (this.dormancy === "dormant")
      throw new Error(`${this.path("setDormantFor")}: it is dormant for all; wake it first`);
    const { dormantFor } = this.retime("setDormantFor");
    for (const other of dormantFor.keys()) if (!this.store.ownership.peers.has(other)) dormantFor.delete(other);
    if (!isDormant) dormantFor.delete(peer);
    else if (!dormantFor.has(peer)) dormantFor.set(peer, this.store.capturedTick + 1);
    if (dormantFor.size > 0 || this.dormancy === "partial")
      this.entity._overrides.dormancy = dormantFor.size > 0 ? "partial" : "awake";
    this.updateRestraint();
  }

  /** Sends, once, all that has been written by the end of this tick. An entity of the level then becomes dormant. */
  flush(): void {
    if (this.dormancy === "initial") this.dormancy = "dormant";
    this.forceUpdate();
  }

  /** Sends its changes in this tick, whatever its rate and its dormancy. */
  forceUpdate(): void {
    this.retime("forceUpdate").flushedAt = this.store.capturedTick + 1;
  }

  private get present(): Overrides | undefined {
    return this.entity._page.overridesOf(this.entity._row);
  }

  /** For a change to who gets the entity. */
  private edit(property: string, changed = this.store.reconfigured): Overrides {
    this.store.beginEdit(this.entity, `net.${property}`);
    if (this.entity._type.definition.kind === "singleton")
      throw new TypeError(`${this.path(property)}: a singleton has no settings`);
    changed.add(this.entity);
    return this.entity._overrides;
  }

  /** For a change to when it is sent, which no rule need hear of. */
  private retime(property: string): Overrides {
    return this.edit(property, this.store.retimed);
  }

  private updateRestraint(): void {
    const { _page: page, _row: row } = this.entity;
    const isRestrained =
      this.dormancy === "dormant" || this.dormancy === "partial" || this.updatesPerSecond !== Infinity;
    page.restrained = (page.restrained & ~(1 << row)) | (Number(isRestrained) << row);
  }

  private checkMaySleep(): void {
    if (this.dormancy === "never") throw new Error(`${this.path("dormancy")}: it is "never"; set it to "awake" first`);
  }

  private checkedPeer(peer: Peer, property: string): Peer {
    if (this.store.ownership.peers.has(peer)) return peer;
    throw new TypeError(`${this.path(property)}: ${show(peer)} is not a peer of this server`);
  }

  private path(property: string): string {
    return `${this.entity._type.name}.net.${property}`;
  }
}

const OPTION_NAMES: readonly string[] = [
  "hidden",
  "relevancy",
  "cullDistance",
  "priority",
  "updatesPerSecond",
  "instigator",
  "controller",
  "group",
  "dormancy",
] satisfies (keyof NetOptions)[];

/** Applies the options of a spawn, apart from `owner` and `persistent`. */
export function applyNetOptions(entity: Handle, options: NetOptions): void {
  for (const name in options) {
    if (name === "owner" || name === "persistent") continue;
    checkedChoice(`${entity._type.name}: an option of spawn`, name, ["owner", "persistent", ...OPTION_NAMES]);
    const value: unknown = Reflect.get(options, name);
    if (value !== undefined) Reflect.set(new Net(entity), name, value);
  }
}
