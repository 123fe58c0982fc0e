import type { EntityScope } from "../schema/field.ts";
import type { Callbacks } from "./callbacks.ts";
import type { Replica } from "./replica.ts";

/** Keeps what games see of references and collections up to date, as their values change and targets come and go. */
export class References {
  private readonly referrers = new Map<number, Set<Replica>>();
  private readonly targets = new Map<Replica, number[]>();
  private readonly stale = new Set<Replica>();
  private readonly scope: EntityScope;
  private readonly callbacks: Callbacks;

  constructor(scope: EntityScope, callbacks: Callbacks) {
    this.scope = scope;
    this.callbacks = callbacks;
  }

  /** The entity's references must be looked up again. */
  invalidate(entity: Replica): void {
    this.stale.add(entity);
  }

  /** An entity has entered or left. */
  cameOrWent(entity: Replica): void {
    if (entity._part.exposed.length > 0) this.stale.add(entity);
    if (this.referrers.size > 0) for (const referrer of this.referrers.get(entity.id) ?? []) this.stale.add(referrer);
  }

  /** Runs once a packet is applied, so that entities which refer to each other find each other. */
  resolve(): void {
    if (this.stale.size === 0) return;
    for (const entity of this.stale) {
      this.unlink(entity);
      if (entity.alive) this.lookUp(entity);
    }
    this.stale.clear();
  }

  private lookUp(entity: Replica): void {
    const ids: number[] = [];
    const recording: EntityScope = {
      idOf: (target, definition, path) => this.scope.idOf(target, definition, path),
      find: (id, definition) => {
        ids.push(id);
        return this.scope.find(id, definition);
      },
    };
    for (const column of entity._part.exposed) {
      const value = column.field.expose(entity._stored[column.at], recording);
      if (entity._stage === "announced" && column.field.equals(value, entity._values[column.at])) continue;
      this.callbacks.mayChange(entity, column);
      entity._values[column.at] = value;
    }
    // The other parts have no enter callbacks to wait for.
    if (entity._part.position > 0) entity._stage = "announced";
    if (ids.length === 0) return;
    this.targets.set(entity, ids);
    for (const id of ids) this.referrers.set(id, (this.referrers.get(id) ?? new Set()).add(entity));
  }

  private unlink(entity: Replica): void {
    for (const id of this.targets.get(entity) ?? []) {
      const referrers = this.referrers.get(id);
      if (referrers?.delete(entity) && referrers.size === 0) this.referrers.delete(id);
    }
    this.targets.delete(entity);
  }
}
