import type { Vec3 } from "../../core/vectors.ts";
import { CloseReason } from "../../link/goodbye.ts";
import type { Connection } from "../../server/clients/connection.ts";
import type { EntityNames } from "../../server/clients/peers.ts";
import type { Entity } from "../../server/entity.ts";
import type { Identity } from "../../server/identity.ts";
import type { Peer } from "../../server/peer.ts";
import type { Server } from "../../server/server.ts";
import { Arrived, Departed, Invited, Nearing, Withdrawn } from "./messages.ts";
import { plainData } from "./plain-data.ts";

/** What the next server needs to let a client in ahead of time. Like a `PeerParcel`, it is plain data. */
export interface Invitation {
  readonly identity: Identity;
  readonly viewTarget: unknown;
  /** Where it looks from while that server has no copy of its view target. */
  readonly point: Readonly<Vec3> | undefined;
}

/** All of a peer that is not an entity. */
export interface PeerParcel extends Invitation {
  readonly viewDirection: Readonly<Vec3> | undefined;
  readonly budgetBytesPerSecond: number | undefined;
  readonly isReady: boolean;
  readonly commandCount: number;
  readonly requestCount: number;
  readonly luggage: Readonly<Record<string, unknown>>;
}

interface Visitor {
  readonly peer: Peer;
  readonly invitation: Invitation;
  /** When it was let in, and then when it arrived. */
  sinceSeconds: number;
  hasView: boolean;
}

/** A view that is still changing after this long counts as loaded: at first, and after arriving. */
const FIRST_VIEW_SECONDS = 2;
const OWN_VIEW_SECONDS = 0.3;
/** How long a departed client may go on watching. It gives up by itself sooner. */
const LINGER_SECONDS = 15;

/** Moves peers between one server and its neighbours. Their entities, and when to move, are the caller's business. */
export class Crossings {
  private readonly expected = new Map<string, Visitor>();
  private readonly arriving = new Set<Visitor>();
  private readonly departing = new Set<Peer>();
  private readonly reportedPaths = new Set<string>();
  private readonly server: Server;
  private readonly names: EntityNames;

  constructor(server: Server, names: EntityNames) {
    if (server.game.ClientExtension === undefined)
      throw new TypeError("To run in zones, a game needs zoned() among the arguments of defineGame");
    this.server = server;
    this.names = names;
    server.onTick(() => this.tick());
  }

  /** `point` is where the peer is heading, if that is not where it looks from now. */
  invitationFor(peer: Peer, point = peer.viewPoint): Invitation {
    const { name, account, viewTarget } = peer;
    const data = plainData(peer.data, (path, why) => this.reportOnce(path, why));
    return { identity: { name, account, data }, viewTarget: viewTarget && this.names.nameOf(viewTarget), point };
  }

  /** Has the client connect to another server too. It keeps three such connections at most. */
  invite(peer: Peer, key: string, url: string, ticket: string): void {
    peer.send(Invited, { key, url, ticket });
  }

  withdraw(peer: Peer, key: string): void {
    peer.send(Withdrawn, { key });
  }

  /**
   * Takes a peer out of the game for good, in the tick in which its entities become copies, and just after. Its client
   * goes on watching until the next server has it.
   */
  depart(peer: Peer): PeerParcel {
    const { clients } = this.server;
    const { connection, viewDirection, budgetBytesPerSecond, ready: isReady } = peer;
    const luggage = Object.fromEntries([...clients.luggage].map(([name, { pack }]) => [name, pack(peer, this.names)]));
    const counts = { commandCount: connection.commands.reliableCount, requestCount: connection.requestCount };
    const parcel = { ...this.invitationFor(peer), viewDirection, budgetBytesPerSecond, isReady, luggage, ...counts };
    clients.depart(peer);
    this.departing.add(peer);
    this.server.after(LINGER_SECONDS, () =>
      connection.disconnect(new CloseReason("restart", "The player has moved on")),
    );
    return parcel;
  }

  /** Call this with a connection that has just been admitted as `invitation.identity`. It only watches until `arrive`. */
  expect(key: string, invitation: Invitation, connection: Connection): void {
    const peer = this.server.clients.peerWith(connection);
    if (peer === undefined) return;
    this.dismiss(key);
    connection.standing = "expected";
    connection.holdsWelcome = true;
    this.expected.set(key, { peer, invitation, sinceSeconds: this.server.time, hasView: false });
  }

  expects(key: string): boolean {
    return this.expected.has(key);
  }

  /** `"ready"` once the client has the world around it, so that it can cross unnoticed. */
  stateOf(key: string): "absent" | "loading" | "ready" {
    const visitor = this.expected.get(key);
    if (visitor?.peer.connection.viewer === undefined || !visitor.peer.connected) return "absent";
    return visitor.hasView ? "ready" : "loading";
  }

  /** Expected clients that have their view, and are not about to cross, get the state only a few times a second. */
  restUnless(isNear: (peer: Peer) => boolean): void {
    for (const { peer, hasView } of this.expected.values()) {
      const { connection } = peer;
      if (!hasView || connection.isResting !== isNear(peer)) continue;
      connection.isResting = !connection.isResting;
      peer.send(Nearing, { isNear: !connection.isResting });
    }
  }

  /** Gives up the place of a client that is only near, if there is one. */
  dismissResting(): void {
    const [key] = [...this.expected].find(([, { peer }]) => peer.connection.isResting) ?? [];
    if (key !== undefined) this.dismiss(key);
  }

  dismiss(key: string): void {
    this.expected.get(key)?.peer.connection.disconnect(new CloseReason("left", "The player is not crossing"));
    this.expected.delete(key);
  }

  /** Makes expected clients peers. None may be absent. `unpack` gives them their entities, before any of their hooks runs. */
  arrive(
    parcels: readonly (PeerParcel & { readonly key: string })[],
    unpack: (peers: Peer[]) => void,
    peers: Peer[] = [],
  ): void {
    if (peers.length === parcels.length) {
      unpack(peers);
      return;
    }
    const parcel = parcels[peers.length];
    const { key } = parcel;
    const visitor = this.expected.get(key) as Visitor;
    const { peer } = visitor;
    const { connection } = peer;
    const { clients } = this.server;
    this.expected.delete(key);
    this.arriving.add(Object.assign(visitor, { sinceSeconds: this.server.time }));
    Object.assign(peer, { data: parcel.identity.data });
    Object.assign(connection, { isResting: false, isReady: parcel.isReady, requestCount: parcel.requestCount });
    connection.commands.reliableCount = parcel.commandCount;
    peer.viewDirection = parcel.viewDirection;
    peer.budgetBytesPerSecond = parcel.budgetBytesPerSecond;
    peer.send(Arrived, { handled: parcel.commandCount });
    clients.arrive(peer, () => {
      this.arrive(parcels, unpack, [...peers, peer]);
      this.look(peer, parcel);
      for (const [name, luggage] of clients.luggage) luggage.unpack(peer, parcel.luggage[name], this.names);
    });
  }

  private reportOnce(path: string, why: string): void {
    if (this.reportedPaths.has(path)) return;
    this.reportedPaths.add(path);
    this.server.errors.report(new TypeError(`${path} is not JSON, so it does not cross: ${why}`), "crossing a border");
  }

  private tick(): void {
    for (const [key, visitor] of this.expected) {
      if (!visitor.peer.connected) this.expected.delete(key);
      visitor.hasView ||= this.hasLoaded(visitor, FIRST_VIEW_SECONDS);
      this.look(visitor.peer, visitor.invitation);
    }
    for (const visitor of this.arriving) {
      if (!this.hasLoaded(visitor, OWN_VIEW_SECONDS)) continue;
      visitor.peer.connection.holdsWelcome = false;
      this.arriving.delete(visitor);
    }
    for (const peer of this.departing) {
      if (peer.connected && (!peer.connection.outbox.isEmpty || this.server.clients.requests.hasOpen(peer))) continue;
      peer.send(Departed, {});
      this.departing.delete(peer);
    }
  }

  private look(peer: Peer, { viewTarget, point }: Invitation): void {
    const target: Entity | undefined = viewTarget === undefined ? undefined : this.names.find(viewTarget);
    if (target !== undefined) peer.viewTarget = target;
    else if (point !== undefined) peer.viewFrom(point);
  }

  /** Whether nothing is left to enter, in a tick after the one in which that was decided. */
  private hasLoaded(visitor: Visitor, longestSeconds: number): boolean {
    const { viewer } = visitor.peer.connection;
    if (viewer === undefined) visitor.sinceSeconds = this.server.time + 1 / this.server.settings.tickRate;
    const seconds = this.server.time - visitor.sinceSeconds;
    return seconds > longestSeconds || (seconds > 0 && viewer?.presence.isIdle === true);
  }
}
