import { within } from "../../core/errors.ts";
import {
  type Entity,
  type EntityDefinition,
  geometry,
  type MirroredSet,
  type Place,
  type Quat,
  type Server,
  type SpawnValues,
} from "../../index.ts";
import { UNSCALED, UNTURNED } from "../instance.ts";
import { checkedName } from "../kinds.ts";
import { EntityRespawns, MAX_ENTITY_RECORD_ID, type RespawnRecord } from "./record.ts";
import type { Respawner, RespawnSource } from "./respawner.ts";

type NumberField<D extends EntityDefinition> = {
  [Name in keyof D["fields"]]: D["fields"][Name] extends { readonly value: number } ? Name : never;
}[keyof D["fields"]] &
  string;

export interface EntityRespawnOptions<D extends EntityDefinition> {
  /** How long after being destroyed it respawns, in game time. */
  readonly seconds: number;
  /** The field at whose zero it counts as destroyed, even if its body stays. Without one, despawning is what counts. */
  readonly health?: NumberField<D>;
  /** For conditions, and for `values` to tell variants apart (default: the type's name). */
  readonly tag?: string | ((entity: Entity<D>) => string);
  /** Where it comes back (default: where it was destroyed). */
  readonly at?: (entity: Entity<D>) => Place;
  /** What it comes back with, besides the record's position and rotation (default: the fields' defaults). */
  readonly values?: (record: RespawnRecord) => SpawnValues<D>;
}

interface Managed {
  readonly definition: EntityDefinition;
  readonly options: EntityRespawnOptions<EntityDefinition>;
  readonly name: string;
  readonly position: string;
  /** The field that turns it, which is a quaternion or an angle about y. */
  readonly turn: string | undefined;
  readonly types: ReadonlyMap<string, string>;
}

/** Keeps the records of ordinary entities. A record's kind is the name of its type. */
export class EntityRespawning implements RespawnSource {
  private readonly managed = new Map<string, Managed>();
  /** Entities at zero health that have not despawned. They have a record, and are left out of saves. */
  private readonly bodies = new Map<Entity, { readonly id: number; readonly wasSaved: boolean }>();
  private readonly bodyOf = new Map<number, Entity>();
  private readonly records: MirroredSet<typeof EntityRespawns.key, typeof EntityRespawns.value>;
  private readonly server: Server;
  private readonly respawner: Respawner;
  private lastId = 0;

  constructor(server: Server, respawner: Respawner) {
    this.server = server;
    this.respawner = respawner;
    this.records = server.mirroredSet(EntityRespawns);
  }

  manage<D extends EntityDefinition>(definition: D, options: EntityRespawnOptions<D>): void {
    const { server } = this;
    const { name, position, smoothFields: types } = server.game.outline(definition);
    if (position === undefined) throw new TypeError(`${name}: to respawn, it needs a t.position() field`);
    if (this.managed.has(checkedName(name, name))) throw new Error(`${name}: the respawner manages it already`);
    within(`${name}: seconds`, options.seconds, 0, Infinity);
    const turn = ["rotation", "yaw"].find((field) => ["quaternion", "angle", "float"].includes(types.get(field) ?? ""));
    const managed = { definition, options, name, position, turn, types } as unknown as Managed;
    this.managed.set(name, managed);
    // The game spawns all of a type that is not saved at each start, and records would bring some back a second time.
    const isSaved = server.game.typeOf(definition, "entity").saved !== undefined;
    for (const { id, time, seconds } of this.recordsOf(definition)) {
      if (isSaved) this.respawner.schedule(this, id, time, seconds);
      else this.records.delete(id);
    }

    const { health } = options;
    if (health === undefined) {
      server.onDespawn(
        definition,
        (entity, reason) => reason === "despawned" && this.record(managed, entity as Entity),
      );
      return;
    }
    const review = (entity: Entity<D>): void =>
      this.review(managed, entity as Entity, Reflect.get(entity, health) as number);
    server.onChange(definition, health, (entity) => review(entity as Entity<D>));
    // What is written in the tick of a spawn is no change.
    server.onSpawn(definition, (entity) => server.after(0, () => entity.alive && !entity.isCopy && review(entity)));
    server.onDespawn(definition, (entity, reason) => {
      if (reason === "despawned") review(entity);
      // The zone that now has the body makes a record of its own.
      const body = reason === "moved" ? this.bodies.get(entity as Entity) : undefined;
      if (body !== undefined) this.records.delete(body.id);
      this.forgetBody(entity as Entity);
    });
  }

  recordsOf(definition: EntityDefinition): RespawnRecord[] {
    const { name } = this.server.game.outline(definition);
    return [...this.records].flatMap(([id, { kind }]) => (kind === name ? (this.read(id) ?? []) : []));
  }

  read(id: number): RespawnRecord | undefined {
    const kept = this.records.get(id);
    const managed = kept && this.managed.get(kept.kind);
    return managed && { ...kept, id, seconds: managed.options.seconds };
  }

  respawn(record: RespawnRecord): boolean {
    const { definition, options, name, position, turn, types } = this.managed.get(record.kind) as Managed;
    const { position: at, rotation } = record;
    const values: Record<string, unknown> = {
      [position]: types.get(position) === "position" ? at : { x: at.x, y: at.z },
    };
    if (turn !== undefined)
      values[turn] = types.get(turn) === "quaternion" ? rotation : 2 * Math.atan2(rotation.y, rotation.w);
    if (types.get("scale") === "vector") values.scale = record.scale;
    const entity = this.server.spawn(definition, { ...values, ...options.values?.(record) });
    const body = this.bodyOf.get(record.id);
    if (body !== undefined) this.server.despawn(body);
    this.records.delete(record.id);
    if (options.health !== undefined && Reflect.get(entity, options.health) <= 0)
      throw new RangeError(
        `${name}.${options.health}: it respawned at zero; give the field a default, or set it in values`,
      );
    return true;
  }

  private review(managed: Managed, entity: Entity, health: number): void {
    const body = this.bodies.get(entity);
    if (health <= 0 && body === undefined) {
      const id = this.record(managed, entity);
      if (!entity.alive) return;
      this.bodies.set(entity, { id, wasSaved: entity.persistent });
      this.bodyOf.set(id, entity);
      entity.persistent = false;
    } else if (health > 0 && body !== undefined) {
      this.records.delete(body.id);
      this.forgetBody(entity);
      if (entity.alive) entity.persistent = body.wasSaved;
    }
  }

  private forgetBody(entity: Entity): void {
    this.bodyOf.delete(this.bodies.get(entity)?.id ?? -1);
    this.bodies.delete(entity);
  }

  private record({ options, name, position, turn, types }: Managed, entity: Entity): number {
    const { tag = name, at, seconds } = options;
    const { time } = this.server;
    const turned: Quat | number = turn === undefined ? UNTURNED : Reflect.get(entity, turn);
    do this.lastId = (this.lastId + 1) % (MAX_ENTITY_RECORD_ID + 1);
    while (this.records.has(this.lastId));
    this.records.set(this.lastId, {
      kind: name,
      tag: typeof tag === "function" ? tag(entity) : tag,
      position: geometry.toWorldPoint(at?.(entity) ?? Reflect.get(entity, position), `${name}: at`),
      rotation: typeof turned === "number" ? { x: 0, y: Math.sin(turned / 2), z: 0, w: Math.cos(turned / 2) } : turned,
      scale: types.get("scale") === "vector" ? Reflect.get(entity, "scale") : UNSCALED,
      time,
    });
    this.respawner.schedule(this, this.lastId, time, seconds);
    return this.lastId;
  }
}
