import type { LeaveReason } from "../client/entity.ts";
import { MalformedError } from "../core/errors.ts";
import type { Names } from "../saves/names.ts";
import type { EntityType } from "../schema/entity-type.ts";
import { Net } from "../server/net.ts";
import type { Server } from "../server/server.ts";
import type { Handle } from "../store/handle.ts";
import type { Store } from "../store/store.ts";
import { Copy } from "./copy.ts";
import type { Claim, ClaimListener } from "./intake.ts";
import { isGiven, replaceNet } from "./ties.ts";
import { Visitor, type Visitors } from "./visitors.ts";

/** How long what may only be late is waited for, such as an entity that a restarted zone has not had passed on yet. */
export const GRACE_SECONDS = 2;

export interface CopyListener {
  /** A copy's zone, term or feed has changed. */
  changed(copy: Copy, formerZone: number): void;
  isZone(zone: number): boolean;
  /** Whether a zone is linked with this one, but not being heard from. */
  isSilent(zone: number): boolean;
}

/** Keeps a zone's read-only entities in step with the best of what its neighbours say of each. */
export class Copies implements ClaimListener {
  readonly byEntity = new Map<Handle, Copy>();
  private readonly byName = new Map<string, Copy>();
  /** Those that no feed speaks of, each with the time at which it is given up. */
  private readonly orphans = new Map<Copy, number>();
  /** Entities that have despawned lately, so that a late feed cannot bring them back. Oldest first. */
  private readonly graves = new Map<string, { readonly term: number; readonly until: number }>();
  /** By the name that they wait for. */
  private readonly awaiting = new Map<string, Set<Copy>>();
  private readonly untied = new Set<Copy>();
  private readonly newcomers: Handle[] = [];
  private readonly standIns: number[] = [];
  private readonly server: Server;
  private readonly store: Store;
  private readonly names: Names;
  private readonly visitors: Visitors;
  private readonly listener: CopyListener;
  private readonly own: number;
  private readonly patienceSeconds: number;

  constructor(
    server: Server,
    names: Names,
    visitors: Visitors,
    listener: CopyListener,
    own: number,
    patienceSeconds: number,
  ) {
    this.server = server;
    this.store = server.replication.store;
    this.names = names;
    this.visitors = visitors;
    this.listener = listener;
    this.own = own;
    this.patienceSeconds = patienceSeconds;
  }

  /** Whether a copy is being kept up to date, or was until lately. */
  isLive(copy: Copy): boolean {
    return copy.source !== undefined || this.orphans.has(copy);
  }

  /** The term in which an entity despawned, if that was lately. */
  termAtDeath(name: string): number | undefined {
    return this.graves.get(name)?.term;
  }

  /** Turns an original into a copy. Without a `formerTerm`, it was never this zone's. */
  take(entity: Handle, zone: number, term: number, formerTerm: number | undefined): Copy {
    const copy = this.copyNamed(this.names.identities.nameAt(entity._slot), zone);
    Object.assign(copy, { entity, zone, term, formerTerm });
    this.byEntity.set(entity, copy);
    this.store.setCopy(entity, true);
    if (formerTerm !== undefined) this.orphans.set(copy, this.server.time + this.patienceSeconds);
    return copy;
  }

  /** Turns a copy into an original. */
  give(copy: Copy): void {
    const entity = copy.entity as Handle;
    const wasVeiled = copy.awaited !== undefined;
    this.store.setCopy(entity, false);
    if (wasVeiled) new Net(entity).relevancy = entity._type.relevancy;
    if (entity.owner instanceof Visitor) this.store.ownership.assign(entity, undefined);
    this.letGo(copy);
  }

  /** An entity of this name is now here, or is about to be. */
  arrived(name: string): void {
    this.graves.delete(name);
    for (const copy of this.awaiting.get(name) ?? []) this.untied.add(copy);
  }

  claimed(claim: Claim): void {
    const { name, zone, term, owner } = claim.description;
    if (!this.listener.isZone(zone) || (typeof owner === "object" && !this.listener.isZone(owner?.zone)))
      throw new MalformedError("a description names a zone that is not on the map");
    const [rival] = this.byName.get(name)?.claims ?? [];
    const known = this.names.identities.find(name) ?? rival?.replica;
    // One type's values in another's fields would go to clients as packets that they cannot read.
    if (known !== undefined && known._type !== claim.replica._type)
      throw new MalformedError("a description gives one name to entities of two types");
    const grave = this.graves.get(name);
    const isStale = grave !== undefined && (term < grave.term || (term === grave.term && zone !== claim.intake.zone));
    if (zone === this.own || isStale) {
      this.unclaimed(claim, "out-of-range");
      return;
    }
    const copy = this.copyNamed(name, zone);
    copy.claims.add(claim);
    if (this.elect(copy) === claim) this.untied.add(copy);
  }

  unclaimed(claim: Claim, reason: LeaveReason | "ended"): void {
    const { name, zone, term } = claim.description;
    const copy = this.byName.get(name);
    if (!copy?.claims.delete(claim)) return;
    if (claim !== copy.source) {
      this.forgetIfUnused(copy);
      return;
    }
    copy.follow(undefined);
    if (reason === "destroyed") {
      this.bury(name, term);
      return;
    }
    // The next session may come from a server whose clock is behind.
    if (reason === "ended") copy.term = 0;
    if (this.elect(copy) !== undefined) return;
    const isPassedOn = zone !== claim.intake.zone;
    if (reason === "ended" || (isPassedOn && this.listener.isSilent(zone)))
      this.orphans.set(copy, this.server.time + this.patienceSeconds);
    else this.withdraw(copy);
  }

  /** An entity has despawned in its zone, unless it has been heard of since. */
  bury(name: string, term: number): void {
    const copy = this.byName.get(name);
    if (copy !== undefined && copy.term > term) return;
    this.graves.delete(name);
    this.graves.set(name, { term, until: this.server.time + this.patienceSeconds });
    if (copy === undefined) return;
    copy.term = term;
    for (const claim of copy.claims) if (claim.description.term <= term) copy.claims.delete(claim);
    this.remove(copy, "despawned");
  }

  /** The orphans of a zone, and any that came through it, wait no longer than this. */
  hurry(zone: number, seconds: number): void {
    for (const [copy, until] of this.orphans) {
      if (copy.formerTerm === undefined && copy.via === zone)
        this.orphans.set(copy, Math.min(until, this.server.time + seconds));
    }
  }

  expire(): void {
    const { time } = this.server;
    for (const [copy, until] of this.orphans) if (time >= until && !this.isOwnedHere(copy)) this.withdraw(copy);
    for (const [name, { until }] of this.graves) {
      if (time < until) break;
      this.graves.delete(name);
    }
  }

  /** Links what has come to its owners and referrers, and then tells the game. */
  settle(): void {
    if (this.untied.size > 0) {
      this.store.editCopies(() => {
        // Two that swap places must not make a loop on the way.
        for (const copy of this.untied) if (copy.source !== undefined) this.untie(copy.entity as Handle);
        // Two neighbours that disagree, as on who owns whom, must not stop every tick from here on.
        for (const copy of this.untied)
          this.server.guard("a neighbouring zone's message", () => copy.source && this.tie(copy, copy.source));
      });
      this.untied.clear();
    }
    if (this.newcomers.length === 0) return;
    this.names.references.arrived(this.standIns.splice(0));
    for (const entity of this.newcomers.splice(0)) if (entity.alive) this.server.lifetimes.spawned(entity);
  }

  private copyNamed(name: string, zone: number): Copy {
    const copy = this.byName.get(name) ?? new Copy(name, zone, this.names.identities);
    this.byName.set(name, copy);
    return copy;
  }

  /** Has a copy follow its best claim, and returns that. An original of this zone follows none. */
  private elect(copy: Copy): Claim | undefined {
    const claim = copy.bestClaim;
    if (claim === undefined || (copy.entity === undefined && this.names.identities.find(copy.name))) return undefined;
    const { zone, term } = claim.description;
    if (claim === copy.source && zone === copy.zone && term === copy.term) return claim;
    const formerZone = copy.entity === undefined ? zone : copy.zone;
    copy.entity ??= this.spawn(copy, claim.replica._type);
    Object.assign(copy, { zone, term, via: claim.intake.zone, formerTerm: undefined });
    copy.follow(claim);
    this.orphans.delete(copy);
    this.untied.add(copy);
    this.listener.changed(copy, formerZone);
    return claim;
  }

  private spawn(copy: Copy, type: EntityType): Handle {
    const entity = this.store.spawn(type, type.accept({}, this.store), undefined, true);
    const standIn = this.names.identities.adopt(entity, copy.name);
    if (standIn !== undefined) this.standIns.push(standIn);
    this.byEntity.set(entity, copy);
    this.newcomers.push(entity);
    this.arrived(copy.name);
    return entity;
  }

  /** A peer that is crossing keeps what is its own on both servers. */
  private isOwnedHere({ entity }: Copy): boolean {
    const peer = entity && this.store.ownership.peerOf(entity);
    return peer !== undefined && !(peer instanceof Visitor);
  }

  private untie(entity: Handle): void {
    const { owner, _page: page, _row: row } = entity;
    if (page.overridesOf(row)?.parent !== undefined) new Net(entity).detach();
    if (owner !== undefined && (owner instanceof Visitor || !this.store.ownership.peers.has(owner)))
      this.store.ownership.assign(entity, undefined);
  }

  private tie(copy: Copy, { description }: Claim): void {
    const entity = copy.entity as Handle;
    const { owner, net, isFlushed } = description;
    if (entity._type.definition.kind === "singleton") return;
    const find = (name: string): Handle | undefined => this.names.identities.find(name);
    const holder = typeof owner === "string" ? find(owner) : owner && this.visitors.get(owner);
    if (entity.owner === undefined) this.store.ownership.assign(entity, holder);
    replaceNet(entity, net, this.names);
    if (isFlushed) new Net(entity).forceUpdate();
    const parent = net?.attached?.to;
    const missingOwner = typeof owner === "string" && holder === undefined ? owner : undefined;
    this.await(copy, parent !== undefined && !find(parent) ? parent : missingOwner);
  }

  /** One that is seen by whoever sees its owner or parent is seen by nobody while that is not here. */
  private await(copy: Copy, name: string | undefined): void {
    const others = copy.awaited === undefined ? undefined : this.awaiting.get(copy.awaited);
    if (others?.delete(copy) && others.size === 0) this.awaiting.delete(copy.awaited as string);
    copy.awaited = name;
    if (name === undefined) return;
    this.awaiting.set(name, (this.awaiting.get(name) ?? new Set()).add(copy));
    const net = new Net(copy.entity as Handle);
    const isLed = net.relevancy === "as-owner" || copy.source?.description.net?.attached?.to === name;
    if (isLed && net.relevancy !== "always") net.relevancy = "owner-only";
  }

  /** It is no longer heard of. The level's entities and the singletons stay as they last were. */
  private withdraw(copy: Copy): void {
    const entity = copy.entity as Handle;
    if (this.isOwnedHere(copy)) {
      this.orphans.set(copy, this.server.time);
    } else if (isGiven(entity)) {
      this.orphans.delete(copy);
      copy.formerTerm = undefined;
      this.listener.changed(copy, copy.zone);
    } else {
      this.names.references.leaving(entity);
      this.remove(copy, "out-of-range");
    }
  }

  private remove(copy: Copy, reason: "despawned" | "out-of-range"): void {
    const { entity, name } = copy;
    this.letGo(copy);
    if (entity === undefined) return;
    const { ownership } = this.store;
    const led = [...ownership.directlyOwnedBy(entity), ...(entity._page.overridesOf(entity._row)?.attached ?? [])];
    this.store.editCopies(() => {
      for (const other of led) {
        const follower = this.byEntity.get(other);
        if (follower !== undefined) this.await(follower, name);
        else if (reason === "out-of-range" && other.owner === entity) ownership.assign(other, undefined);
      }
    });
    this.store.despawn(entity, reason);
  }

  private letGo(copy: Copy): void {
    copy.follow(undefined);
    this.await(copy, undefined);
    this.orphans.delete(copy);
    if (copy.entity !== undefined) this.byEntity.delete(copy.entity);
    copy.entity = undefined;
    this.forgetIfUnused(copy);
  }

  private forgetIfUnused(copy: Copy): void {
    if (copy.entity === undefined && copy.claims.size === 0) this.byName.delete(copy.name);
  }
}
