import type { Column } from "../schema/part.ts";
import type { Server } from "../server/server.ts";
import type { Handle } from "../store/handle.ts";
import { writeColumn } from "./columns.ts";
import type { EntityChanges, Pending } from "./entity-changes.ts";
import { explained, SaveError } from "./errors.ts";
import { goneName } from "./level.ts";
import { readNet } from "./net-data.ts";
import { type EntityPlan, type Planner, type Plans, readField, UNSET } from "./planner.ts";
import { ValueReader } from "./values.ts";

/** Turns planned records into a server's entities: the world's at the start, and a player's at each join. */
export class Unpacker {
  private readonly server: Server;
  private readonly changes: EntityChanges;
  private readonly pending: Pending;
  private readonly planner: Planner;

  constructor(server: Server, changes: EntityChanges, pending: Pending, planner: Planner) {
    this.server = server;
    this.changes = changes;
    this.pending = pending;
    this.planner = planner;
  }

  /** Whether an entity can be made whatever other records there are. */
  standsAlone(plan: EntityPlan): boolean {
    const { owner, net, gone } = plan.data;
    const hasReferences = this.changes.references.columns[plan.type.index].length > 0;
    return owner === undefined && net === undefined && !gone && !hasReferences && !isGiven(plan);
  }

  /** `owner` gets those that no entity owns. Returns those that were spawned, whose hooks have not run. */
  unpack(
    { entities, dropped }: Omit<Plans, "entries">,
    owner: object | undefined,
    fail: (error: SaveError) => void,
  ): Handle[] {
    const { identities, references } = this.changes;
    const { store } = this.server.replication;
    for (const plan of entities) if (plan.data.gone) this.removePlaced(plan);
    const plans = this.inOwnersOrder(
      entities.filter(({ data }) => !data.gone),
      dropped,
      owner === undefined,
    );
    const standIns: number[] = [];
    const claimed = new Set<Handle>();
    const displaced: Handle[] = [];
    const handles = plans.map((plan) => {
      const entity = isGiven(plan) ? this.claimGiven(plan, claimed) : this.spawn(plan);
      const holder = identities.find(plan.row.id);
      if (holder !== undefined && holder !== entity) displaced.push(holder);
      const standIn = identities.adopt(entity, plan.row.id);
      if (standIn !== undefined) standIns.push(standIn);
      if (plan.leftovers !== undefined) this.changes.keepLeftovers(entity, plan.leftovers);
      this.pending.delete(plan.row.id);
      return entity;
    });
    for (const [i, plan] of plans.entries()) this.link(handles[i], plan, owner);
    for (const [i, { data, row }] of plans.entries()) {
      try {
        if (data.net !== undefined) readNet(handles[i], data.net, identities, references);
      } catch (error) {
        fail(explained(`${row.type} ${row.id}`, error, "unmapped"));
      }
    }
    store.settle();
    // A player's rows may not have been written yet.
    for (const [i, plan] of plans.entries())
      this.changes.markLoaded(handles[i], owner === undefined && !plan.isMigrated);
    for (const entity of displaced) this.changes.markChanged(entity);
    references.arrived(standIns);
    return handles.filter((entity) => !claimed.has(entity));
  }

  /** Owners come first. What has no owner here stays in the save, unless a migration dropped that. */
  private inOwnersOrder(plans: readonly EntityPlan[], dropped: readonly string[], isWorld: boolean): EntityPlan[] {
    const ordered: EntityPlan[] = [];
    const byOwner = new Map<string, EntityPlan[]>();
    for (const plan of plans) {
      const { owner } = plan.data;
      if (owner === undefined || isGiven(plan) || (isWorld && this.changes.identities.find(owner))) ordered.push(plan);
      else if (byOwner.has(owner)) byOwner.get(owner)?.push(plan);
      else byOwner.set(owner, [plan]);
    }
    const takeOwnedBy = (id: string): EntityPlan[] => {
      const owned = byOwner.get(id) ?? [];
      byOwner.delete(id);
      return owned;
    };
    for (let i = 0; i < ordered.length && byOwner.size > 0; i++)
      for (const plan of takeOwnedBy(ordered[i].row.id)) ordered.push(plan);
    const deleted = [...dropped];
    for (const id of deleted) {
      this.pending.set(id, undefined);
      for (const { row } of takeOwnedBy(id)) deleted.push(row.id);
    }
    for (const { type } of [...byOwner.values()].flat())
      this.planner.note(`A ${type.name} has an owner that is not loaded`);
    return ordered;
  }

  private removePlaced({ row, type, data, isMigrated }: EntityPlan): void {
    const place = data.placed as string;
    const entity = this.changes.level.find(type, place);
    if (entity === undefined) {
      this.planner.note(`A destroyed ${type.name} is no longer in the level`);
      return;
    }
    if (!isMigrated) this.changes.gone.add(entity);
    // Despawning writes the record afresh. Another that has moved here may have done so already.
    else if (row.id !== goneName(type.name, place) && !this.pending.has(row.id)) this.pending.set(row.id, undefined);
    this.server.replication.store.despawn(entity);
  }

  private spawn({ type, values }: EntityPlan): Handle {
    const saved = type.saved as Column[];
    const all: unknown[] = [];
    let next = 0;
    for (const column of type.columns.values()) {
      const value = saved[next] === column ? values[next++] : UNSET;
      all.push(value === UNSET || column.field.holdsEntities ? column.initial : value);
    }
    return this.server.replication.store.spawn(type, all, undefined);
  }

  /** The singleton, or the entity of the level, with its saved values. */
  private claimGiven({ row, type, data, values }: EntityPlan, claimed: Set<Handle>): Handle {
    const { placed } = data;
    const entity =
      placed === undefined ? this.server.replication.store.all(type)[0] : this.changes.level.find(type, placed);
    if (entity === undefined) {
      const advice = "put it back, or add a migration that changes its placed or drops it";
      throw new SaveError("unmapped", `${type.name} ${row.id}: the level no longer has one at ${placed}; ${advice}`);
    }
    if (claimed.has(entity) || !entity.alive)
      throw new SaveError("unmapped", `${type.name} ${row.id}: another record now stands for the same entity`);
    claimed.add(entity);
    for (const [i, column] of (type.saved as Column[]).entries())
      if (values[i] !== UNSET && !column.field.holdsEntities) writeColumn(entity, column, values[i]);
    return entity;
  }

  private link(entity: Handle, { type, data, values }: EntityPlan, rootOwner: object | undefined): void {
    const { identities, references } = this.changes;
    for (const column of references.columns[type.index]) {
      const at = (type.saved as Column[]).indexOf(column);
      if (at >= 0 && values[at] !== UNSET)
        writeColumn(entity, column, readField(column, data, new ValueReader(identities), []));
    }
    const owner = data.owner === undefined ? rootOwner : identities.find(data.owner);
    if (owner !== undefined) this.server.replication.store.ownership.assign(entity, owner);
  }
}

/** Whether a new server already has the entity. */
function isGiven({ type, data }: EntityPlan): boolean {
  return data.placed !== undefined || type.definition.kind === "singleton";
}
