import { retain } from "../../core/arrays.ts";
import { type ErrorHandler, Hooks } from "../../core/hooks.ts";
import { CloseReason } from "../../link/goodbye.ts";
import type { Transport } from "../../link/transport.ts";
import type { EntityScope } from "../../schema/field.ts";
import type { Game } from "../../schema/game.ts";
import type { Handle } from "../../store/handle.ts";
import type { Entity } from "../entity.ts";
import type { Identity } from "../identity.ts";
import type { Keeper } from "../keeper.ts";
import { Peer } from "../peer.ts";
import type { Replication } from "../sending/replication.ts";
import type { Viewer } from "../sending/viewer.ts";
import type { ServerSettings } from "../settings.ts";
import { type Admission, Connection } from "./connection.ts";
import { Logins } from "./logins.ts";
import { PREFETCH_PEERS, prefetchPeers } from "./prefetch.ts";
import { Requests } from "./requests.ts";

/** What entities are called outside one server. */
export interface EntityNames {
  nameOf(entity: Entity): unknown;
  find(name: unknown): Entity | undefined;
}

/** Something that is kept for each peer, and goes with it to another zone as plain data. */
export interface Luggage<Packed = unknown> {
  pack(peer: Peer, names: EntityNames): Packed;
  unpack(peer: Peer, packed: Packed, names: EntityNames): void;
}

/** A server's clients, from their first packet to their leave hooks. */
export class Peers {
  /** Those whose join hooks have run and whose leave hooks have not. Replaced, never edited. */
  joined: readonly Peer[] = [];
  keeper: Keeper | undefined = undefined;
  /** The library's own, which make a peer whole before any of the game's code meets it. */
  readonly setUpHooks: Hooks<[Peer]>;
  readonly joinHooks: Hooks<[Peer]>;
  readonly readyHooks: Hooks<[Peer]>;
  readonly awayHooks: Hooks<[Peer, CloseReason]>;
  readonly backHooks: Hooks<[Peer]>;
  readonly leaveHooks: Hooks<[Peer, CloseReason]>;
  readonly arriveHooks: Hooks<[Peer]>;
  readonly departHooks: Hooks<[Peer]>;
  readonly luggage = new Map<string, Luggage>();
  /** By command index. */
  readonly commandHooks: readonly Hooks<[Peer, never]>[];
  readonly requests: Requests;
  /** Those, and the ones still in the handshake. */
  private readonly all: Peer[] = [];
  readonly logins: Logins;
  private lastId = 0;
  private readonly unhandled = new Set<string>();
  private readonly game: Game;
  private readonly settings: ServerSettings;
  private readonly replication: Replication;

  constructor(game: Game, settings: ServerSettings, replication: Replication, report: ErrorHandler) {
    this.game = game;
    this.settings = settings;
    this.replication = replication;
    this.logins = new Logins(settings.secondLogin);
    this.requests = new Requests(replication.store, report);
    this.setUpHooks = new Hooks("joining", report);
    this.joinHooks = new Hooks("onJoin", report);
    this.readyHooks = new Hooks("onReady", report);
    this.awayHooks = new Hooks("onAway", report);
    this.backHooks = new Hooks("onBack", report);
    this.leaveHooks = new Hooks("onLeave", report);
    this.arriveHooks = new Hooks("onArrive", report);
    this.departHooks = new Hooks("onDepart", report);
    const { logger } = settings;
    this.joinHooks.add(({ id, name, account }) => logger.info({ peer: id, player: name, account }, "peer joined"));
    this.leaveHooks.add(({ id }, { code, message }) => logger.info({ peer: id, code, reason: message }, "peer left"));
    this.commandHooks = game.commands.map(({ name }) => new Hooks(`onCommand(${name})`, report));
  }

  get count(): number {
    return this.all.length;
  }

  get expected(): Peer[] {
    return this.all.filter(({ connection }) => connection.standing === "expected");
  }

  get isIdle(): boolean {
    return this.all.every((peer) => peer.connection.isIdle);
  }

  /** `refusal`, or having no room, closes the transport at once with that reason. */
  accept(
    transport: Transport,
    identity: Identity,
    refusal: CloseReason | undefined,
    admission?: Admission,
  ): Connection {
    const connection = new Connection(
      this.game,
      this.replication.store,
      this.settings,
      transport,
      identity.account,
      admission,
    );
    const reason = refusal ?? this.lackOfRoom(identity);
    if (reason === undefined) {
      this.all.push(new Peer(++this.lastId, identity, connection, this.game, this.replication.store));
      this.logins.add(connection);
    } else {
      connection.link.close(reason);
      admission?.onEnd?.(reason);
    }
    return connection;
  }

  /** Runs the game's hooks for all that clients did since the last tick: joining, commands, leaving. */
  handleArrivals(nowMs: number): void {
    let anyLeft = false;
    this.requests.expire(nowMs);
    for (const peer of this.all) {
      const { connection } = peer;
      if (connection.viewer === undefined && connection.stage === "greeted" && peer.connected) this.join(peer);
      if (connection.viewer !== undefined && connection.standing === "member") {
        if (connection.isReady === connection.isLoading) this.announceReady(peer, connection.viewer);
        if (connection.isAway !== (connection.link.lostReason !== undefined)) this.announceAbsence(peer);
        if (!connection.commands.isEmpty) this.handleCommands(peer, nowMs);
      }
      anyLeft ||= !peer.connected;
    }
    if (anyLeft) this.removeClosed();
  }

  flush(tick: number, nowMs: number): void {
    const { all } = this;
    for (let i = 0; i < all.length; i++) {
      if (i % PREFETCH_PEERS === 0 && all.length > PREFETCH_PEERS) prefetchPeers(all, i, nowMs);
      all[i].connection.flush(tick, nowMs, all[i].id);
    }
  }

  closeAll(reason: CloseReason): void {
    for (const { connection } of this.all) {
      connection.outbox.drain();
      connection.link.close(reason);
    }
    this.removeClosed();
  }

  peerWith(connection: Connection): Peer | undefined {
    return this.all.findLast((peer) => peer.connection === connection);
  }

  /** Makes a peer a member, after joining or crossing from another zone. */
  arrive(peer: Peer, settle: () => void): void {
    peer.connection.standing = "member";
    this.replication.store.ownership.peers.add(peer);
    this.joined = [...this.joined, peer];
    this.setUpHooks.call(peer);
    settle();
    this.arriveHooks.call(peer);
  }

  depart(peer: Peer): void {
    peer.connection.standing = "departed";
    this.joined = this.joined.filter((other) => other !== peer);
    this.departHooks.call(peer);
  }

  private lackOfRoom({ account }: Identity): CloseReason | undefined {
    const { maxClients } = this.settings;
    if (this.count < maxClients || this.logins.hasPlaceFor(account)) return undefined;
    return new CloseReason("full", `The server is full (${maxClients} clients)`);
  }

  private join(peer: Peer): void {
    const { connection } = peer;
    const isMember = connection.standing === "member";
    if (isMember && (!this.logins.claim(connection) || this.keeper?.isReadyFor(peer) === false)) return;
    connection.viewer = this.replication.addViewer(peer, connection.link);
    connection.viewer.isPaused = connection.isLoading;
    if (!isMember) return;
    this.arrive(peer, () => {
      this.keeper?.bringBack(peer);
      this.joinHooks.call(peer);
    });
  }

  private announceReady(peer: Peer, viewer: Viewer): void {
    peer.connection.isReady = true;
    viewer.isPaused = false;
    this.readyHooks.call(peer);
  }

  private announceAbsence(peer: Peer): void {
    const { lostReason, closeReason } = peer.connection.link;
    if (closeReason !== undefined) return;
    peer.connection.isAway = lostReason !== undefined;
    if (lostReason === undefined) this.backHooks.call(peer);
    else this.awayHooks.call(peer, lostReason);
  }

  private handleCommands(peer: Peer, nowMs: number): void {
    const { commands, link } = peer.connection;
    const { store, visibility, borders } = this.replication;
    const copies: Handle[] = [];
    // A command can only name what its sender may see.
    const scope: EntityScope = {
      idOf: (entity, definition, path) => store.idOf(entity, definition, path),
      find(id, definition): Handle | undefined {
        const entity = store.find(id, definition);
        if (entity?._type.definition.kind !== "entity" || !visibility.sees(peer, entity)) return undefined;
        if (entity.isCopy) copies.push(entity);
        return entity;
      },
    };
    // What a client sent before it left still counts. Nothing more does from one that was thrown out.
    while (link.closeReason === undefined || link.closeReason.code === "left" || link.closeReason.code === "lost") {
      if (peer.connection.standing !== "member") return;
      const command = commands.take(nowMs);
      if (command === undefined) return;
      const { type, stored } = command;
      if (type.reply === undefined && this.commandHooks[type.index].isEmpty) this.warnUnhandled(type.name);
      const payload = type.payload.expose(stored as never, scope);
      const [copy] = copies.length > 0 ? copies.splice(0) : copies;
      const forward =
        copy && type.isForwarded
          ? borders?.commands.forward.bind(borders.commands, peer, type, payload, copy)
          : undefined;
      if (type.reply !== undefined)
        this.requests.handle(peer, type, peer.connection.requestCount++, payload, nowMs, forward);
      else if (forward !== undefined) forward();
      else this.commandHooks[type.index].call(peer, payload as never);
    }
  }

  private warnUnhandled(command: string): void {
    if (this.unhandled.has(command)) return;
    this.unhandled.add(command);
    this.settings.logger.warn({ command }, "a command has no handler: call onCommand, or start its kit");
  }

  private removeClosed(): void {
    const closed = this.all.filter((peer) => !peer.connected);
    retain(this.all, (peer) => peer.connected);
    for (const peer of closed) {
      const { viewer, link, admission } = peer.connection;
      this.logins.remove(peer.connection);
      admission?.onEnd?.(link.closeReason as CloseReason);
      if (viewer === undefined) continue;
      const { store, visibility } = this.replication;
      const isMember = peer.connection.standing === "member";
      if (isMember) {
        this.depart(peer);
        this.leaveHooks.call(peer, link.closeReason as CloseReason);
        this.keeper?.putAway(peer);
      }
      visibility.remove(viewer);
      store.ownership.peers.delete(peer);
      for (const entity of [...store.ownership.directlyOwnedBy(peer)]) {
        // What went with the peer to another zone stays, as a copy.
        if (isMember && !entity.isCopy) store.despawn(entity, "owner-left");
        else store.ownership.release(entity);
      }
    }
  }
}
