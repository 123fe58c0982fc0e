import { show } from "../core/errors.ts";
import { Handle } from "./handle.ts";
import { relevancyOf } from "./overrides.ts";
import type { Store } from "./store.ts";

/** Who owns each entity: a peer, or another entity. The store knows peers only as objects. */
export class Ownership {
  /** The peers that may own entities. */
  readonly peers = new Set<object>();
  /** Entities whose chain of owners may now end in a different peer, each with the one it ended in before. */
  readonly transferred = new Map<Handle, object | undefined>();
  /** For a peer that has gone to another zone: what gets anything that is still given to it. */
  readonly heirs = new WeakMap<object, () => object>();
  private readonly owners = new Map<Handle, object>();
  private readonly owned = new Map<object, Set<Handle>>();
  private readonly store: Store;

  constructor(store: Store) {
    this.store = store;
  }

  ownerOf(entity: Handle): object | undefined {
    return this.owners.get(entity);
  }

  /** The peer that the entity's chain of owners ends in, if any. */
  peerOf(entity: Handle): object | undefined {
    let owner = this.owners.get(entity);
    while (owner instanceof Handle) owner = this.owners.get(owner);
    return owner;
  }

  directlyOwnedBy(owner: object): Iterable<Handle> {
    return this.owned.get(owner) ?? [];
  }

  /** Everything that `owner` owns, directly or through other entities. Owners come before what they own. */
  allOwnedBy(owner: object): Handle[] {
    const all = [...(this.owned.get(owner) ?? [])];
    for (let i = 0; i < all.length; i++) for (const entity of this.owned.get(all[i]) ?? []) all.push(entity);
    return all;
  }

  /** Throws unless `owner` can own an entity. */
  check(owner: unknown, path: string): void {
    if (owner === undefined || this.peers.has(owner as object) || this.heirs.has(owner as object)) return;
    if (owner instanceof Handle && owner.alive && owner._page.store === this.store) return;
    throw new TypeError(`${path}: ${show(owner)} is not a connected peer or a living entity of this server`);
  }

  assign(entity: Handle, given: object | undefined): void {
    const owner = given && (this.heirs.get(given)?.() ?? given);
    const path = `${entity._type.name}.owner`;
    if (entity._type.definition.kind === "singleton") throw new TypeError(`${path}: a singleton has no owner`);
    this.check(owner, path);
    if (owner === this.owners.get(entity)) return;
    if (owner instanceof Handle) {
      // Only what owns something can be its owner's owner, so a fresh entity skips the walk.
      const mayLoop = owner === entity || this.owned.has(entity);
      for (let link: unknown = owner; mayLoop && link instanceof Handle; link = this.owners.get(link))
        if (link === entity) throw new RangeError(`${path}: an entity cannot own itself, even through others`);
      if (relevancyOf(entity._page, entity._row) === "as-owner") this.checkLeader(entity, owner, path);
      owner._page.leading |= 1 << owner._row;
    }
    const before = this.peerOf(entity);
    for (const moved of [entity, ...this.allOwnedBy(entity)]) {
      if (!this.transferred.has(moved)) this.transferred.set(moved, before);
    }
    this.release(entity);
    if (owner === undefined) return;
    entity._page.owned |= 1 << entity._row;
    this.owners.set(entity, owner);
    this.owned.set(owner, (this.owned.get(owner) ?? new Set()).add(entity));
  }

  /** Throws if `entity` cannot take its relevancy from `leader`, because that already depends on it. */
  checkLeader(entity: Handle, leader: unknown, path: string): void {
    const mayLoop = leader === entity || (entity._page.leading >>> entity._row) & 1;
    const above = new Set<unknown>(mayLoop ? [leader] : []);
    for (const link of above) {
      if (link === entity)
        throw new RangeError(`${path}: an entity cannot follow itself, even through attachments and "as-owner" owners`);
      if (!(link instanceof Handle)) continue;
      above.add(link._page.overridesOf(link._row)?.parent);
      if (relevancyOf(link._page, link._row) === "as-owner") above.add(this.owners.get(link));
    }
  }

  /** Leaves the entity without an owner, and tells nobody. */
  release(entity: Handle): void {
    const owner = this.owners.get(entity);
    if (owner === undefined) return;
    entity._page.owned &= ~(1 << entity._row);
    this.owners.delete(entity);
    const siblings = this.owned.get(owner) as Set<Handle>;
    siblings.delete(entity);
    if (siblings.size === 0) this.owned.delete(owner);
  }
}
