import { packCargo } from "../borders/cargo.ts";
import { Visitor } from "../borders/visitors.ts";
import type { Counter } from "../server/monitor/measures.ts";
import { Peer } from "../server/peer.ts";
import { Handle } from "../store/handle.ts";
import type { ZoneContext } from "./context.ts";
import { Invitations, newKey } from "./invitations.ts";
import { Movers } from "./movers.ts";
import type { Parcel } from "./parcel.ts";
import { type Party, partyOf, placeOfParty, placeOfPeer } from "./party.ts";
import type { Transfers } from "./transfers.ts";

/** Entities are looked at every this many ticks, so that those which cross at about the same time share a save. */
const REVIEW_TICKS = 6;
/** No more parties are sent while this many wait to be committed. */
const MAX_UNCOMMITTED = 512;
/** A player whose client has not connected to the next zone by then goes without it, and has to join afresh. */
const OVERDUE_SECONDS = 10;
const BUSY_SECONDS = 2;

/** Decides what leaves the zone and when, and sends it. */
export class Departures {
  /** Entities that may belong in another zone. */
  private readonly strays = new Set<Handle>();
  /** Since when a peer's client alone has been holding its handoff up. */
  private readonly waits = new WeakMap<Peer, { readonly sinceSeconds: number; readonly lastTick: number }>();
  private readonly busySince = new WeakMap<Handle | Peer, number>();
  private readonly movers: Movers;
  private readonly invitations: Invitations;
  private readonly handoffs: Counter;
  private readonly context: ZoneContext;
  private readonly transfers: Transfers;

  constructor(context: ZoneContext, transfers: Transfers) {
    const { server } = context;
    this.context = context;
    this.transfers = transfers;
    this.movers = new Movers(server.replication.store);
    this.invitations = new Invitations(context);
    this.handoffs = server.monitor.counter(
      "handoffs",
      "Entities and players, with all they own, that went to another zone",
    );
    server.monitor.gauge(
      "handoffs_waiting",
      "Entities that lie in another zone and have yet to go",
      () => this.strays.size,
    );
  }

  /** Has an entity looked at though it has not moved. */
  consider(entity: Handle): void {
    this.strays.add(entity);
  }

  afterTick(): void {
    const { server, post } = this.context;
    const { backlog } = post;
    for (const [entity, zone] of this.transfers.loansDue()) {
      const party = this.partyOf(entity);
      if (!hasSingleton(party)) this.attempt(party, zone);
    }
    for (const peer of server.peers) if (peer.connection.standing === "member") this.reviewPeer(peer);
    if (server.tick % REVIEW_TICKS === 0) {
      this.reviewEntities();
      this.invitations.review();
    }
    if (post.backlog > backlog) this.context.commit();
  }

  /** Sends every player to whichever process has this zone next. Returns each one's key. */
  sendAllToSuccessor(): Map<Peer, string> {
    const { server, registry } = this.context;
    const keys = new Map(server.peers.map((peer) => [peer, newKey()]));
    for (const peer of keys.keys())
      if (peer.connection.standing === "member")
        this.send(this.partyOf(peer), registry.zone, (it) => keys.get(it) as string);
    return keys;
  }

  sendToSuccessor(party: Party): void {
    this.send(party, this.context.registry.zone, newKey);
  }

  sendJobsToSuccessor(): void {
    const { server, registry, zone, post, definitions } = this.context;
    const jobs = zone.frontage.courier.takeWaiting();
    const parcel: Parcel = {
      definitions,
      epoch: 0,
      tick: server.tick,
      term: 0,
      cargo: [],
      owners: [],
      peers: [],
      rows: [],
      jobs,
    };
    if (jobs.length > 0)
      post.send({ id: newKey(), zone: registry.zone, accounts: [], placed: [], data: JSON.stringify(parcel) });
  }

  private partyOf(member: Handle | Peer): Party {
    return partyOf(member, this.context.server.replication.store);
  }

  private reviewPeer(peer: Peer): void {
    const { server, map, zone, registry, aheadMetres } = this.context;
    const place = placeOfPeer(peer);
    if (place === undefined) return;
    if ((server.tick + peer.id) % REVIEW_TICKS === 0) {
      const { interest } = zone.frontage;
      for (const near of interest.zonesAround(aheadMetres - interest.overhangMetres, place.x, place.z))
        this.invitations.want(peer, map.names[near], false);
    }
    if (map.zoneAt(place) !== registry.zone) this.sendHome(this.partyOf(peer));
  }

  private reviewEntities(): void {
    const { frontage } = this.context.zone;
    this.movers.drain(
      (x, z) => frontage.owns(x, z),
      (entity) => this.strays.add(entity),
    );
    for (const entity of this.strays) {
      const party = entity.alive && !entity.isCopy ? this.partyOf(entity) : undefined;
      if (party === undefined || party.peers.length > 0 || !this.sendHome(party)) this.strays.delete(entity);
    }
  }

  /** Returns whether it belongs in another zone, and has yet to go there. */
  private sendHome(party: Party): boolean {
    const zone = this.homeOf(party);
    if (zone === this.context.registry.zone || hasSingleton(party)) return false;
    return party.entities.some((entity) => this.transfers.isNeeded(entity)) || !this.attempt(party, zone);
  }

  private homeOf(party: Party): string {
    const { map, zone, hysteresisMetres } = this.context;
    const owner = party.peers.length === 0 ? party.entities[0].owner : undefined;
    // As when a command from across the border has spawned something for its sender.
    if (owner instanceof Visitor) return map.names[owner.address.zone];
    if (owner instanceof Handle) return zone.ownerOf(owner as never);
    const place = placeOfParty(party);
    return place === undefined || map.metresTo(zone.name, place) <= hysteresisMetres ? zone.name : map.zoneAt(place);
  }

  /** Returns whether it went. */
  private attempt(party: Party, zone: string): boolean {
    const { server, registry, save, post, zone: borders } = this.context;
    // One that has just been kicked leaves the game here, in the next tick.
    if (party.peers.some(({ connected }) => !connected)) return false;
    const isHeard = borders.isLinked(zone) || !borders.neighbours.includes(zone);
    const isOpen = registry.isWell && save.error === undefined && registry.urls.has(zone) && isHeard;
    for (const peer of party.peers) {
      this.invitations.want(peer, zone, isOpen);
      const wait = this.waits.get(peer);
      const isNew =
        !isOpen ||
        peer.away ||
        this.invitations.isFull(peer, zone) ||
        wait === undefined ||
        server.tick - wait.lastTick > REVIEW_TICKS;
      this.waits.set(peer, { sinceSeconds: isNew ? server.time : wait.sinceSeconds, lastTick: server.tick });
    }
    const mayGo = (peer: Peer): boolean =>
      this.invitations.isReady(peer, zone) ||
      server.time - (this.waits.get(peer)?.sinceSeconds as number) > OVERDUE_SECONDS;
    if (!isOpen || post.backlog >= MAX_UNCOMMITTED || !party.peers.every(mayGo) || this.isBusy(party)) return false;
    this.send(party, zone, (peer) => this.invitations.keyFor(peer, zone));
    return true;
  }

  /** Whether it is in the middle of something that a move would end, such as a swing or a stream, and has not been for too long. */
  private isBusy({ entities, peers }: Party): boolean {
    const { luggage, time } = this.context.server;
    if (!entities.some((entity) => luggage.isBusy(entity)) && !peers.some(isStreaming)) return false;
    const first = peers.at(0) ?? entities[0];
    if (time - (this.busySince.get(first) ?? -Infinity) > 2 * BUSY_SECONDS) this.busySince.set(first, time);
    return time - (this.busySince.get(first) as number) < BUSY_SECONDS;
  }

  private send(party: Party, to: string, keyOf: (peer: Peer) => string): void {
    this.context.post.move(() => this.pack(party, to, keyOf));
  }

  /** No save is taken during this, so the next has the parcel and not the party. */
  private pack({ entities, peers }: Party, to: string, keyOf: (peer: Peer) => string): void {
    const { server, registry, save, map, zone, crossings, post, definitions } = this.context;
    const { changes } = save.world;
    const keys = peers.map(keyOf);
    const cargo = packCargo(zone, entities);
    const owners = entities.map(({ owner }) =>
      owner instanceof Visitor ? owner.address : owner instanceof Peer ? peers.indexOf(owner) : null,
    );
    const placed = cargo.filter((_, i) => changes.level.places.has(entities[i])).map(({ name }) => name);
    const rows = changes.handOver(entities);
    const term = zone.frontage.custody.release(entities, map.indexOf(to));
    for (const peer of peers) this.forwardGifts(peer, map.indexOf(to));
    const departed = peers.map((peer, i) => ({ ...crossings.depart(peer), key: keys[i] }));
    const epoch = to === registry.zone ? 0 : (registry.epochs.get(to) ?? 0);
    const parcel: Parcel = { definitions, epoch, tick: server.tick, term, cargo, owners, peers: departed, rows };
    const accounts = peers.flatMap(({ account }) => account ?? []);
    post.send({ id: newKey(), zone: to, accounts, placed, data: JSON.stringify(parcel) });
    this.handoffs.add();
  }

  /** Code that still holds the peer, as after an `await`, may give it something. That is sent after it. */
  private forwardGifts(peer: Peer, to: number): void {
    const { server, zone } = this.context;
    // No zone has this epoch, so the peer is found there by its account.
    const address = { zone: to, epoch: 0, id: peer.id, name: peer.name, account: peer.account };
    server.replication.store.ownership.heirs.set(peer, () => zone.frontage.visitors.get(address));
  }
}

/** Mirrored sets do not count, since they carry on in the next zone. */
function isStreaming({ connection }: Peer): boolean {
  const { incoming, outgoing } = connection.viewer?.streams ?? {};
  return [...(incoming?.values() ?? []), ...(outgoing?.values() ?? [])].some(
    ({ type }) => type.definition.kind === "stream",
  );
}

/** A singleton never leaves its zone, and so neither does what it owns. */
function hasSingleton({ entities }: Party): boolean {
  return entities.some(({ _type }) => _type.definition.kind === "singleton");
}
