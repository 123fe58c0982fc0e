import { Hooks, type Unsubscribe } from "../core/hooks.ts";
import type { Vec3 } from "../core/vectors.ts";
import type { CloseReason } from "../link/goodbye.ts";
import type {
  CommandDefinition,
  EntityDefinition,
  EventDefinition,
  RequestDefinition,
  SingletonDefinition,
  StateDefinition,
} from "../schema/definitions.ts";
import type { Inputs, PayloadArgument, Values } from "../schema/values.ts";
import type { MirroredSetDefinition, StreamDefinition } from "../streams/definitions.ts";
import type { StreamReceiver } from "../streams/router.ts";
import { type EmitOptions, emit, isConcealed, sendToPeers, sendToViewers } from "./clients/events.ts";
import { Peers } from "./clients/peers.ts";
import type { Answer } from "./clients/requests.ts";
import type { Entity, ServerSide, State } from "./entity.ts";
import { Group } from "./group.ts";
import { Peer } from "./peer.ts";
import type { PriorityFactors } from "./sending/priorities.ts";
import { ServerWorld, type Watched } from "./server-world.ts";
import type { MirroredSet } from "./streams/mirrored-set.ts";
import { ServerStreams, type Upload } from "./streams/server-streams.ts";
import { type Explanation, explain } from "./visibility/explain.ts";
import type { RelevancyRuleOptions, RuleOptions } from "./visibility/rules.ts";

/** The second layer of a `Server`: its peers, what they send, and who is told what. */
export abstract class ServerAudience<Data> extends ServerWorld {
  /** @internal */
  readonly clients: Peers = new Peers(this.game, this.settings, this.replication, this.errors.report);
  /** @internal */
  readonly streams: ServerStreams = new ServerStreams(this.game, this.clients, this.errors.report);
  private readonly viewMoveHooks = new Hooks<[Peer, Vec3]>("onViewMove", this.errors.report);

  /** The clients that have joined. */
  get peers(): readonly Peer<Data>[] {
    return this.clients.joined as readonly Peer<Data>[];
  }

  /** The clients that count towards `maxClients`: `peers`, and those still in the handshake. */
  get clientCount(): number {
    return this.clients.count;
  }

  /** A new, empty group of peers, such as a party or a team. */
  createGroup(): Group {
    return new Group(this.replication);
  }

  /** Gives the last word on who sees entities of a type. `undefined` removes the rule. */
  setRelevancyRule<D extends EntityDefinition>(
    definition: D,
    rule: ((peer: Peer<Data>, entity: Entity<D>, byDefault: boolean) => boolean) | undefined,
    options: RelevancyRuleOptions = {},
  ): void {
    const { parts, name } = this.game.typeOf(definition, "entity");
    this.replication.rules.set(parts[0], `setRelevancyRule(${name})`, rule, options);
  }

  /** Says who gets a `byRule()` field, among the clients that pass its other conditions. */
  setFieldRule<D extends StateDefinition>(
    definition: D,
    field: keyof D["fields"] & string,
    rule: ((peer: Peer<Data>, entity: Watched<D>) => boolean) | undefined,
    options: RuleOptions = {},
  ): void {
    const { part, path } = this.game.typeOf(definition).column(field);
    if (!part.condition.byRule)
      throw new TypeError(`${path}: to have a rule, the field must be defined with .byRule()`);
    this.replication.rules.set(part, `setFieldRule(${path})`, rule, options);
  }

  /** Has the rules asked again in this tick: about one entity or singleton, for one peer, or all of them. */
  invalidate(subject?: Entity | State<SingletonDefinition> | Peer): void {
    this.store.checkUnlocked("Invalidating");
    if (subject === undefined || subject instanceof Peer) {
      for (const peer of subject ? [subject] : this.peers) this.replication.visibility.doubt(peer);
    } else if (this.store.handleOf(subject, "invalidate").alive) {
      this.store.reconfigured.add(subject as never);
    }
  }

  /** Replaces the product of the factors as the priority of a change when a budget is short. */
  setPriorityRule(rule: ((peer: Peer<Data>, entity: Entity, factors: PriorityFactors) => number) | undefined): void {
    this.replication.priorities.rule = rule as never;
  }

  /** Whether a peer would not see an entity however near it came. Tell it of nothing that gives such an entity away. */
  isConcealed(peer: Peer, entity: Entity): boolean {
    const handle = this.store.handleOf(entity, "isConcealed");
    const viewer = this.replication.visibility.viewerOf(peer);
    return viewer === undefined || !handle.alive || isConcealed(this.replication, viewer, handle);
  }

  /** Why a peer does or does not get an entity, how urgent it is, and when it was last sent. */
  explain(peer: Peer, entity: Entity): Explanation {
    const handle = this.store.handleOf(entity, "explain");
    const viewer = this.replication.visibility.viewerOf(peer);
    if (viewer === undefined || !handle.alive)
      throw new Error("explain needs a peer that has joined and a living entity");
    return explain(this.replication, viewer, handle);
  }

  /** Whether any client has a living entity, or may still have it, as of the last tick. */
  isOnAnyClient(entity: Entity): boolean {
    const { _slot: slot, alive } = this.store.handleOf(entity, "isOnAnyClient");
    const { visibility } = this.replication;
    const mayHave = (peer: Peer): boolean => {
      const viewer = visibility.viewerOf(peer);
      return viewer !== undefined && (visibility.hasSlot(viewer, slot) || viewer.presence.isUnsettled(slot));
    };
    return alive && this.peers.some(mayHave);
  }

  /** Whether what a peer owns will be back when it returns: a save is open, and the peer has an account. */
  isSaved(peer: Peer): boolean {
    return this.clients.keeper !== undefined && peer.account !== undefined;
  }

  /** Sends an event to every peer. */
  broadcast<Fields>(event: EventDefinition<Fields>, ...[payload]: PayloadArgument<Fields, ServerSide>): void {
    const type = this.game.typeOf(event, "event");
    sendToPeers(this.store, this.peers, type, payload);
    this.replication.borders?.events.broadcast(type, payload);
  }

  /** Sends an event to the peers that see an entity. */
  sendToViewers<Fields>(
    entity: Entity,
    event: EventDefinition<Fields>,
    ...[payload]: PayloadArgument<Fields, ServerSide>
  ): void {
    const handle = this.store.handleOf(entity, "sendToViewers");
    const type = this.game.typeOf(event, "event");
    sendToViewers(this.replication, this.peers, handle, type, payload);
    this.replication.borders?.events.sendToViewers(handle, type, payload);
  }

  /** Sends an event that happens at a place: reliably to peers within 150 m, and unreliably to others within 300 m. */
  emit<Fields>(event: EventDefinition<Fields>, payload: Inputs<Fields, ServerSide>, options: EmitOptions = {}): void {
    const type = this.game.typeOf(event, "event");
    const emission = emit(this.replication, this.peers, type, payload, options);
    this.replication.borders?.events.emit(type, payload, emission);
  }

  /** One section of a mirrored set. Sections are numbered as the game likes, such as by tile. */
  mirroredSet<Key, Value>(set: MirroredSetDefinition<Key, Value>, section = 0): MirroredSet<Key, Value> {
    return this.streams.section(set, section) as never;
  }

  /** The numbers of a mirrored set's sections that have entries. */
  sectionsOf(set: MirroredSetDefinition): number[] {
    this.streams.haveBeenListed = true;
    const sections = [...this.streams.contentsOf(set).sections.values()];
    return sections.filter(({ entries }) => entries.size > 0).map(({ number }) => number);
  }

  onJoin(handler: (peer: Peer<Data>) => unknown): Unsubscribe {
    return this.clients.joinHooks.add(handler as never);
  }

  /** Runs once a client has loaded its level: straight after the join hooks, unless it connected with `ready: false`. */
  onReady(handler: (peer: Peer<Data>) => unknown): Unsubscribe {
    return this.clients.readyHooks.add(handler as never);
  }

  /** Runs in the tick after a peer's view is first placed, and after each 4 m or more that it moves. */
  onViewMove(handler: (peer: Peer<Data>, point: Readonly<Vec3>) => unknown): Unsubscribe {
    this.replication.visibility.proximity.movers ??= [];
    return this.viewMoveHooks.add(handler as never);
  }

  /** Runs when a client has lost its connection and may still resume. `onBack` or `onLeave` follows. */
  onAway(handler: (peer: Peer<Data>, reason: CloseReason) => unknown): Unsubscribe {
    return this.clients.awayHooks.add(handler as never);
  }

  onBack(handler: (peer: Peer<Data>) => unknown): Unsubscribe {
    return this.clients.backHooks.add(handler as never);
  }

  /** What the peer still owns after these handlers despawns. */
  onLeave(handler: (peer: Peer<Data>, reason: CloseReason) => unknown): Unsubscribe {
    return this.clients.leaveHooks.add(handler as never);
  }

  /** Runs whenever a peer comes to this server: after the join hooks, or as it crosses from another zone. */
  onArrive(handler: (peer: Peer<Data>) => unknown): Unsubscribe {
    return this.clients.arriveHooks.add(handler as never);
  }

  /** Runs whenever a peer goes from this server: before the leave hooks, or as it crosses to another zone. */
  onDepart(handler: (peer: Peer<Data>) => unknown): Unsubscribe {
    return this.clients.departHooks.add(handler as never);
  }

  /** The payload has been checked against its definition. A reference to an entity that the peer cannot see is absent. */
  onCommand<Fields>(
    command: CommandDefinition<Fields>,
    handler: (peer: Peer<Data>, payload: Values<Fields, ServerSide>) => unknown,
  ): Unsubscribe {
    return this.clients.commandHooks[this.game.typeOf(command, "command").index].add(handler as never);
  }

  /** The handler returns, or promises, the reply or the name of an error. The client gets it after what the handler wrote. */
  onRequest<Fields, Reply, ErrorName extends string>(
    request: RequestDefinition<Fields, Reply, ErrorName>,
    handler: (
      peer: Peer<Data>,
      payload: Values<Fields, ServerSide>,
    ) => Answer<Reply, ErrorName> | Promise<Answer<Reply, ErrorName>>,
  ): Unsubscribe {
    return this.clients.requests.on(this.game.typeOf(request, "request"), handler as never);
  }

  /** Receives the streams that clients send. It runs in the tick, after commands. */
  onStream<Fields>(
    stream: StreamDefinition<Fields, "client">,
    receiver: NoInfer<StreamReceiver<Fields, Upload<Data>>>,
  ): Unsubscribe {
    return this.streams.on(stream, receiver);
  }

  /** @internal */
  protected reportViewMoves(): void {
    const { movers } = this.replication.visibility.proximity;
    if (movers === undefined || movers.length === 0) return;
    for (const viewer of movers.splice(0)) {
      const peer = viewer.peer as Peer;
      const { x, y, z } = viewer.viewpoint;
      const { standing } = peer.connection;
      viewer.viewpoint.unreportedMetres = 0;
      if (!this.replication.visibility.viewerOf(peer) || standing === "departed") continue;
      if (standing !== "expected") this.viewMoveHooks.call(peer, { x, y, z });
      else if (!movers.includes(viewer)) movers.push(viewer);
    }
  }
}
