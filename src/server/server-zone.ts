import { setting } from "../core/errors.ts";
import type { Unsubscribe } from "../core/hooks.ts";
import { toWorldPoint, type Vec2, type Vec3 } from "../core/vectors.ts";
import type { PayloadArgument, Values } from "../schema/values.ts";
import type { MirroredSetDefinition, Read } from "../streams/definitions.ts";
import type { Entity, ServerSide } from "./entity.ts";
import type { Peer } from "./peer.ts";
import { ServerAudience } from "./server-audience.ts";
import type { Area } from "./server-world.ts";
import type { SectionPlaces } from "./zone/borders.ts";
import { type Carried, EntityLuggage } from "./zone/entity-luggage.ts";
import { Errands } from "./zone/errands.ts";
import { transfer } from "./zone/transfer.ts";

/** The third layer of a `Server`: the calls with which the same game runs on one server or on the zones of a cluster. */
export abstract class ServerZone<Data> extends ServerAudience<Data> {
  /** @internal */
  readonly errands: Errands = new Errands(this.replication);
  /** @internal */
  readonly luggage = new EntityLuggage(this.errors.report);

  /** The name of its zone, or `undefined` on a single server. */
  get zone(): string | undefined {
    return this.replication.borders?.name;
  }

  /** Whether the singletons, and all else that has no place, are this server's: it is the only one, or the first zone. */
  get ownsWorld(): boolean {
    return this.replication.borders?.ownsWorld ?? true;
  }

  /** Players of other zones who are near enough to cross into this one. They watch, but are not yet among `peers`. */
  get approaching(): readonly Peer<Data>[] {
    return this.replication.borders === undefined ? [] : (this.clients.expected as Peer<Data>[]);
  }

  /** Whether a place is in this server's zone, as every place is on a single server. */
  owns(place: Readonly<Vec2 | Vec3>): boolean {
    const { x, z } = toWorldPoint(place, "owns");
    return this.replication.borders?.owns(x, z) ?? true;
  }

  /** Shares a mirrored set's sections out among zones by where they lie. Without this, the first zone owns them all. */
  placeSections<Key, Value>(set: MirroredSetDefinition<Key, Value>, places: NoInfer<SectionPlaces<Read<Key>>>): void {
    const contents = this.streams.contentsOf(set);
    setting(`${contents.type.name}: reachMetres`, places.reachMetres, Number.NaN, 0, Infinity);
    this.replication.borders?.sets.place(contents, places);
  }

  /**
   * Returns a function that has `handler` run once by the zone that owns an entity or a place, or with neither by the
   * first zone. If that is this server, it runs at once. It does not run for an entity that has despawned.
   */
  errand<Fields extends object>(
    name: string,
    fields: Fields,
    handler: (payload: Values<Fields, ServerSide>, entity: Entity | undefined) => unknown,
  ): (to: Entity | Readonly<Vec2 | Vec3> | undefined, ...payload: PayloadArgument<Fields, ServerSide>) => void {
    return this.errands.addErrand(name, fields, handler as never) as never;
  }

  /**
   * Returns a function that has `handler` run by each other zone that has a copy of an entity, or can have peers in an
   * area. On a single server it does nothing.
   */
  bulletin<Fields extends object>(
    name: string,
    fields: Fields,
    handler: (payload: Values<Fields, ServerSide>, copy: Entity | undefined) => unknown,
  ): (about: Entity | Area, ...payload: PayloadArgument<Fields, ServerSide>) => void {
    return this.errands.addBulletin(name, fields, handler as never) as never;
  }

  /**
   * Runs `exchange` with all these entities writable, and resolves with its result once one transaction has saved them. That
   * is at once unless some are copies, which are first borrowed from their zones. If that fails, it rejects without running.
   */
  transfer<Result>(entities: readonly Entity[], exchange: () => Result): Promise<Result> {
    return transfer(
      this.clients.keeper,
      entities.map((entity) => this.store.handleOf(entity, "transfer")),
      exchange,
    );
  }

  /** Has something that is kept beside entities, and not in their fields, go with each to its next zone. */
  carry<Packed>(key: string, carried: Carried<Packed>): Unsubscribe {
    return this.luggage.add(key, carried);
  }
}
