import type { EntityScope } from "../schema/field.ts";
import { Referrers } from "../schema/referrers.ts";
import type { Callbacks } from "./callbacks.ts";
import type { Replica } from "./replica.ts";

/** Keeps what games see of references and collections up to date, as their values change and targets come and go. */
export class References {
  readonly #referrers: Referrers<Replica>;
  readonly #stale = new Set<Replica>();
  readonly #scope: EntityScope;
  readonly #callbacks: Callbacks;

  constructor(scope: EntityScope, callbacks: Callbacks) {
    this.#scope = scope;
    this.#referrers = new Referrers(scope);
    this.#callbacks = callbacks;
  }

  /** The entity's references must be looked up again. */
  invalidate(entity: Replica): void {
    this.#stale.add(entity);
  }

  /** An entity has entered or left. */
  cameOrWent(entity: Replica): void {
    if (entity._part.exposed.length > 0) this.#stale.add(entity);
    for (const referrer of this.#referrers.of(entity.id)) this.#stale.add(referrer);
  }

  /** Runs once a packet is applied, so that entities which refer to each other find each other. */
  resolve(): void {
    if (this.#stale.size === 0) return;
    for (const entity of this.#stale) {
      if (entity.alive) this.#referrers.track(entity, (scope) => this.#lookUp(entity, scope));
      else this.#letGo(entity);
    }
    this.#stale.clear();
  }

  #lookUp(entity: Replica, scope: EntityScope): void {
    for (const column of entity._part.exposed) {
      const value = column.field.expose(entity._stored[column.at], scope);
      if (entity._stage === "announced" && column.field.equals(value, entity._values[column.at])) continue;
      this.#callbacks.mayChange(entity, column);
      entity._values[column.at] = value;
    }
    // The other parts have no enter callbacks to wait for.
    if (entity._part.position > 0) entity._stage = "announced";
  }

  /** One that came and went in the same packet is still shown to callbacks, so it cannot keep its stored forms. */
  #letGo(entity: Replica): void {
    this.#referrers.forget(entity);
    for (const { field, at } of entity._part.exposed)
      if (entity._values[at] === entity._stored[at]) entity._values[at] = field.expose(entity._stored[at], this.#scope);
  }
}
