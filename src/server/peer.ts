import { toWorldPoint, type Vec2, type Vec3 } from "../core/vectors.ts";
import { CloseReason } from "../link/goodbye.ts";
import type { TransportKind } from "../link/transport.ts";
import type { EventDefinition } from "../schema/definitions.ts";
import type { Game } from "../schema/game.ts";
import type { PayloadArgument } from "../schema/values.ts";
import type { Handle } from "../store/handle.ts";
import type { Store } from "../store/store.ts";
import type { SourceOf, StreamDefinition } from "../streams/definitions.ts";
import type { Exchange } from "../streams/exchange.ts";
import type { SendOptions, Transfer } from "../streams/transfer.ts";
import type { Connection } from "./clients/connection.ts";
import { sendToPeers } from "./clients/events.ts";
import type { Entity, ServerSide } from "./entity.ts";
import type { Group } from "./group.ts";
import type { Identity } from "./identity.ts";
import { checkedBudget } from "./sending/budget.ts";

/** One client, as the server's game code sees it. */
export class Peer<Data = unknown> {
  /** Counts up from 1 on each server. The client knows it as `client.peerId`. */
  readonly id: number;
  readonly name: string;
  /** From the auth hook, as is `data`, or else made from a guest's secret. Other clients are never told it. */
  readonly account: string | undefined;
  readonly data: Data;
  /** The `moment.time` of the last step that a control took for it, while it controls an entity. */
  stepTime: number | undefined = undefined;
  /** @internal */
  readonly connection: Connection;
  /** @internal */
  target: Handle | undefined = undefined;
  /** @internal */
  lastControlled: Handle | undefined = undefined;
  /** @internal */
  point: Vec3 | undefined = undefined;
  /** @internal */
  readonly memberships = new Set<Group>();
  private direction: Readonly<Vec3> | undefined = undefined;
  private budget: number | undefined = undefined;
  private readonly game: Game;
  private readonly store: Store;

  /** @internal */
  constructor(id: number, identity: Identity, connection: Connection, game: Game, store: Store) {
    this.id = id;
    this.name = identity.name;
    this.account = identity.account;
    this.data = identity.data as Data;
    this.connection = connection;
    this.game = game;
    this.store = store;
  }

  get connected(): boolean {
    return this.connection.link.closeReason === undefined;
  }

  /** Whether it stands for a peer of another zone. It is then not among `server.peers`, and what it owns here are copies. */
  get isVisitor(): boolean {
    return false;
  }

  /** True while its client has lost its connection and may still resume. It is still `connected`. */
  get away(): boolean {
    return this.connected && this.connection.isAway;
  }

  /** Whether its client has loaded the level. */
  get ready(): boolean {
    return this.connection.isReady;
  }

  /** What packets to it go over at the moment. */
  get transport(): TransportKind {
    return this.connection.link.transportKind;
  }

  get roundTripMs(): number {
    return this.connection.link.roundTripMs;
  }

  /** Bytes sent to this client so far, with Wildwire's headers but not the transport's. */
  get bytesSent(): number {
    return this.connection.link.bytesSent;
  }

  /**
   * The entity that the client sees the world from. Until there is one, it sees only what it owns and what has no cull
   * distance. If the target despawns, the view stays where it was.
   */
  get viewTarget(): Entity | undefined {
    return this.target?.alive ? (this.target as unknown as Entity) : undefined;
  }

  set viewTarget(entity: Entity | undefined) {
    const target = entity === undefined ? undefined : this.store.handleOf(entity, "peer.viewTarget");
    if (target !== undefined) this.game.checkReference(target._type, undefined, "peer.viewTarget");
    this.target = target;
    this.point = undefined;
  }

  /** Makes the client see the world from a fixed point instead of a view target, as for a free camera. */
  viewFrom(point: Readonly<Vec2 | Vec3>): void {
    this.point = toWorldPoint(point, "peer.viewFrom");
    this.target = undefined;
  }

  /** The point that was given to `viewFrom`, until there is a view target again. */
  get viewPoint(): Readonly<Vec3> | undefined {
    return this.point;
  }

  /** The way that the client looks, which decides priorities. By default, the way its view target faces. */
  get viewDirection(): Readonly<Vec3> | undefined {
    return this.direction;
  }

  set viewDirection(direction: Readonly<Vec2 | Vec3> | undefined) {
    const { x, y, z } = toWorldPoint(direction ?? { x: 0, y: 0 }, "peer.viewDirection");
    const length = Math.hypot(x, y, z) || 1;
    this.direction = direction && Object.freeze({ x: x / length, y: y / length, z: z / length });
  }

  /** The most that this client is sent in a second, if not the server's `budgetBytesPerSecond`. */
  get budgetBytesPerSecond(): number | undefined {
    return this.budget;
  }

  set budgetBytesPerSecond(bytesPerSecond: number | undefined) {
    this.budget = bytesPerSecond === undefined ? undefined : checkedBudget(bytesPerSecond);
  }

  /** The budget as it is now, which is lower while the link is congested. */
  get availableBytesPerSecond(): number {
    return this.connection.viewer?.bytesPerSecond ?? 0;
  }

  /** Sends an event to this client, after the state of this tick. Does nothing once it has left. */
  send<Fields>(event: EventDefinition<Fields>, ...[payload]: PayloadArgument<Fields, ServerSide>): void {
    sendToPeers(this.store, [this], this.game.typeOf(event, "event"), payload);
  }

  /** Sends records or a blob behind gameplay. The source is read as the link has room, so leave it unchanged meanwhile. */
  stream<Fields>(
    stream: StreamDefinition<Fields, "server">,
    source: NoInfer<SourceOf<Fields>>,
    options?: SendOptions,
  ): Transfer {
    this.game.typeOf(stream, "stream");
    const exchange = this.connection.viewer?.streams as Exchange;
    return exchange.send(stream, source, options);
  }

  /** Closes the connection with a message that the client can show. */
  kick(message = "Kicked by the server"): void {
    this.connection.disconnect(new CloseReason("kicked", message));
  }
}
