import type { Unsubscribe } from "../core/hooks.ts";
import type { EntityDefinition, EventDefinition, SingletonDefinition, StateDefinition } from "../schema/definitions.ts";
import type { DefinedBy, Values } from "../schema/values.ts";
import type { MirroredSetDefinition, StreamDefinition } from "../streams/definitions.ts";
import type { FrameBudget, StreamReceiver } from "../streams/router.ts";
import type { MirroredSetHandlers, MirroredSetView } from "../streams/set-replica.ts";
import { ClientConnection } from "./client-connection.ts";
import type { ClientEntity, ClientSide, ClientState, LeaveReason } from "./entity.ts";

/** What `onChange` watches in: an entity of the type, or the singleton. */
export type Watched<D extends StateDefinition> = D extends EntityDefinition ? ClientEntity<D> : ClientState<D>;
/** Anything with an entity's id. A server's entity also says which type it is. */
type Identified<D extends EntityDefinition> =
  { readonly id: number } | ({ readonly id: number } & DefinedBy<D, unknown>);

/** The part of a `Client` that reads and follows the mirror. */
export class ClientWorld extends ClientConnection {
  get viewTarget(): ClientEntity | undefined {
    let newest: unknown;
    for (newest of this.mirror.viewTargets);
    return newest as never;
  }

  /** The entities of a type that are in view. The array is the caller's own. */
  query<D extends EntityDefinition>(definition: D): ClientEntity<D>[] {
    return [...this.mirror.entities[this.game.typeOf(definition, "entity").index]] as never;
  }

  /** How many entities are in view, of one type or of all. */
  count(definition?: EntityDefinition): number {
    const types = definition ? [this.game.typeOf(definition, "entity")] : this.game.entityTypes;
    return types.reduce(
      (sum, type) => sum + (type.definition.kind === "entity" ? this.mirror.entities[type.index].size : 0),
      0,
    );
  }

  /** The entity with an id, or with the id of a server's entity, if it is in view and of `definition`. */
  get<D extends EntityDefinition>(id: number | Identified<D>, definition?: D): ClientEntity<D> | undefined {
    return this.mirror.find(typeof id === "number" ? id : id.id, definition) as never;
  }

  state<D extends SingletonDefinition>(definition: D): ClientState<D> {
    const type = this.game.typeOf(definition, "singleton");
    const state = this.mirror.newest[type.index];
    if (state === undefined) throw new Error(`${type.name}: it has not arrived, as the client has not connected yet`);
    return state as never;
  }

  /** A live, read-only copy of one section of a mirrored set. */
  mirroredSet<Key, Value>(set: MirroredSetDefinition<Key, Value>, section = 0): MirroredSetView<Key, Value> {
    return this.streamsWith(set, "mirroredSet").replicaOf(set).view(section) as never;
  }

  /** Called for each entity of the type that comes into view, starting with those that already are. */
  onEnter<D extends EntityDefinition>(definition: D, handler: (entity: ClientEntity<D>) => unknown): Unsubscribe {
    const type = this.game.typeOf(definition, "entity");
    return this.mirror.callbacks.onEnter(type, this.mirror.entities[type.index], handler as never);
  }

  onLeave<D extends EntityDefinition>(
    definition: D,
    handler: (entity: ClientEntity<D>, reason: LeaveReason) => unknown,
  ): Unsubscribe {
    return this.mirror.callbacks.byType[this.game.typeOf(definition, "entity").index].leave.add(handler as never);
  }

  /** Called when a field of an entity in view, or of a singleton, gets a different value. Entering is not a change. */
  onChange<D extends StateDefinition, Name extends keyof D["fields"] & string>(
    definition: D,
    field: Name,
    handler: (entity: Watched<D>, value: ClientState<D>[Name], previous: ClientState<D>[Name]) => unknown,
  ): Unsubscribe {
    return this.mirror.callbacks.onChange(this.game.typeOf(definition).column(field), handler as never);
  }

  /** The first handler of a reliable event is also given those that arrived before it was added, up to the last 256. */
  onEvent<Fields>(
    event: EventDefinition<Fields>,
    handler: (payload: Values<Fields, ClientSide>) => unknown,
  ): Unsubscribe {
    return this.inbox.on(this.game.typeOf(event, "event"), handler);
  }

  /** Receives the streams of a definition. Those that arrived before there was a receiver have waited for it. */
  onStream<Fields>(
    stream: StreamDefinition<Fields, "server">,
    receiver: NoInfer<StreamReceiver<Fields>> & FrameBudget,
  ): Unsubscribe {
    return this.streamsWith(stream, "stream").on(stream, receiver);
  }

  /** Called for each entry that is added, changed or removed in any section, starting with those already there. */
  onMirroredSet<Key, Value>(
    set: MirroredSetDefinition<Key, Value>,
    handlers: NoInfer<MirroredSetHandlers<Key, Value>>,
  ): Unsubscribe {
    return this.streamsWith(set, "mirroredSet")
      .replicaOf(set)
      .on(handlers as never);
  }
}
