import type { Names } from "../saves/names.ts";
import type { Peer } from "../server/peer.ts";
import type { Server } from "../server/server.ts";
import { Handle } from "../store/handle.ts";
import { type Copies, GRACE_SECONDS } from "./copies.ts";
import type { Copy } from "./copy.ts";
import type { Offer } from "./feed.ts";
import { HUB, type Interest } from "./interest.ts";
import type { Neighbour } from "./neighbour.ts";
import type { Description } from "./notes.ts";
import type { Post } from "./post.ts";
import { netOf } from "./ties.ts";
import type { Visitors } from "./visitors.ts";

export interface CustodyParts {
  readonly names: Names;
  readonly interest: Interest;
  readonly copies: Copies;
  readonly visitors: Visitors;
  readonly post: Post;
  readonly patienceSeconds: number;
}

/** Which entities are this zone's, since when, and what it tells each neighbour of them. */
export class Custody implements Offer {
  /** Those whose description may have changed in this tick, although nothing about them was edited. */
  readonly changed = new Set<Handle>();
  private readonly terms = new WeakMap<Handle, number>();
  /** Originals that came lately, so that their last zone may still be waiting to hear of them. */
  private readonly adoptedAt = new WeakMap<Handle, number>();
  /** Copies that are passed on until a time, which covers for their new zone's own feeds while those start. */
  private readonly passedOn = new Map<Handle, number>();
  /** The level's entities that have despawned, which a zone would otherwise keep for ever. */
  private readonly goneFromLevel = new Map<string, number>();
  private readonly server: Server;
  private readonly parts: CustodyParts;

  constructor(server: Server, parts: CustodyParts, owners: ReadonlyMap<string, string>) {
    this.server = server;
    this.parts = parts;
    const { interest, copies, names } = parts;
    const singletons = server.game.entityTypes.filter(({ definition }) => definition.kind === "singleton");
    for (const entity of [
      ...names.level.places.keys(),
      ...singletons.map((type) => server.replication.store.all(type)[0]),
    ]) {
      const { _page: page, _row: row, _type: type } = entity;
      if (!entity.alive) continue;
      const owner = owners.get(names.identities.nameAt(entity._slot));
      const placedIn = type.place === undefined ? HUB : interest.map.indexAt(page.x(row), page.z(row));
      const home = owner === undefined ? placedIn : interest.map.indexOf(owner);
      if (home !== interest.own) copies.take(entity, home, 0, undefined);
    }
    names.onRelease.push((entity, name) => this.despawned(entity, name));
  }

  isFor(zone: number, entity: Handle, isHeld: boolean): boolean {
    const { interest, copies } = this.parts;
    const copy = entity.isCopy ? copies.byEntity.get(entity) : undefined;
    if (copy !== undefined) {
      if (!copies.isLive(copy)) return false;
      if (copy.formerTerm === undefined && (zone === copy.zone || zone === copy.via)) return false;
      const isPassing = copy.formerTerm !== undefined || this.passedOn.has(entity);
      if (!isPassing && (interest.own !== HUB || interest.areLinked(copy.zone, zone))) return false;
    }
    return interest.wants(zone, entity, isHeld) || (zone === HUB && interest.isWantedFarOff(entity, isHeld));
  }

  describe(entity: Handle): Description {
    const { names, copies, visitors, interest } = this.parts;
    const { id, owner, _page: page, _row: row } = entity;
    const isFlushed = page.overridesOf(row)?.flushedAt === this.server.tick || undefined;
    const copy = copies.byEntity.get(entity);
    if (copy?.source !== undefined) return { ...copy.source.description, id, isFlushed };
    // Until the next zone has been heard from, others know the entity as this one's.
    const isOurs = copy === undefined || copy.formerTerm !== undefined;
    return {
      kind: "description",
      id,
      name: names.identities.nameAt(entity._slot),
      zone: isOurs ? interest.own : copy.zone,
      term: copy === undefined ? this.termOf(entity) : (copy.formerTerm ?? copy.term),
      owner:
        owner instanceof Handle ? names.identities.nameAt(owner._slot) : owner && visitors.addressOf(owner as Peer),
      net: netOf(entity, names),
      isFlushed,
    };
  }

  release(entities: readonly Handle[], zone: number): number {
    const term = entities.reduce((latest, entity) => Math.max(latest, this.termOf(entity) + 1), this.server.tick);
    for (const entity of entities) {
      this.parts.copies.take(entity, zone, term, this.termOf(entity));
      this.passedOn.set(entity, Infinity);
    }
    for (const entity of entities) this.server.lifetimes.turned(entity);
    return term;
  }

  adopt(names: readonly string[], givenTerm: number, unpack: () => void): void {
    const { copies } = this.parts;
    const find = (name: string): Handle | undefined => this.parts.names.identities.find(name);
    const held = names.flatMap((name) => copies.byEntity.get(find(name) as Handle) ?? []);
    const term = held.reduce((latest, copy) => Math.max(latest, copy.term + 1), Math.max(givenTerm, this.server.tick));
    const turned = held.map((copy) => copy.entity as Handle);
    for (const copy of held) copies.give(copy);
    for (const name of names) copies.arrived(name);
    try {
      unpack();
    } finally {
      for (const entity of names.flatMap((name) => find(name) ?? [])) {
        this.terms.set(entity, term);
        this.adoptedAt.set(entity, this.server.time);
        this.passedOn.delete(entity);
        this.changed.add(entity);
      }
      copies.settle();
      for (const entity of turned) if (entity.alive) this.server.lifetimes.turned(entity);
    }
  }

  copyChanged({ entity, zone }: Copy, formerZone: number): void {
    const wasRelayed = this.parts.interest.own === HUB && zone !== formerZone;
    if (wasRelayed || this.passedOn.get(entity as Handle) === Infinity)
      this.passedOn.set(entity as Handle, this.server.time + GRACE_SECONDS);
    this.changed.add(entity as Handle);
  }

  opened(neighbour: Neighbour): void {
    for (const [name, term] of this.goneFromLevel) neighbour.tell({ kind: "gone", name, term });
  }

  expire(): void {
    for (const [entity, until] of this.passedOn)
      if (this.server.time >= until && this.passedOn.delete(entity)) this.changed.add(entity);
  }

  /** An entity that was never handed over has its term from when it was first spoken of. */
  private termOf(entity: Handle): number {
    const term = this.terms.get(entity) ?? this.server.tick;
    this.terms.set(entity, term);
    return term;
  }

  private despawned(entity: Handle, name: string | undefined): void {
    const { names, interest, copies, post, patienceSeconds } = this.parts;
    this.passedOn.delete(entity);
    if (name === undefined) return;
    const isOfLevel = names.level.places.has(entity);
    const isNewHere = this.server.time - (this.adoptedAt.get(entity) ?? -Infinity) < patienceSeconds;
    if (entity.isCopy ? !isOfLevel || interest.own !== HUB : !isOfLevel && !isNewHere) return;
    const term = entity.isCopy ? (copies.termAtDeath(name) ?? 0) : this.termOf(entity);
    if (isOfLevel) this.goneFromLevel.set(name, term);
    if (!entity.isCopy) copies.bury(name, term);
    post.send(interest.linked, { kind: "gone", name, term });
  }
}
