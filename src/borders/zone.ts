import { setting } from "../core/errors.ts";
import type { Entity } from "../server/entity.ts";
import type { Server } from "../server/server.ts";
import type { Bus } from "./bus.ts";
import { Frontage } from "./frontage.ts";
import type { ZoneMap } from "./zone-map.ts";

export interface ZoneOptions {
  readonly map: ZoneMap;
  /** Which of the map's zones this server is. */
  readonly name: string;
  readonly bus: Bus;
  /** From 1, and higher for each server that takes the zone. Neighbours stop listening to the lower ones. */
  readonly epoch: number;
  /** How far outside its zone a player can be and still see all that is around it (default 16). */
  readonly overhangMetres?: number;
  /** Zones this near each other are linked, as are those within an entity type's cull distance (default 0). */
  readonly reachMetres?: number;
  /** How long copies and errands wait for a zone that has gone silent (default 15). */
  readonly patienceSeconds?: number;
  /** By name: the zone of each of the level's entities that is not in the one where it was placed. */
  readonly owners?: ReadonlyMap<string, string>;
}

/** One server's part in a world of several: its links with other zones, and the entities that it holds of theirs. */
export class Zone {
  readonly name: string;
  readonly map: ZoneMap;
  readonly server: Server;
  /** @internal */
  readonly frontage: Frontage;

  /** @internal */
  constructor(server: Server, options: ZoneOptions) {
    const { map, name, bus } = options;
    if (server.replication.borders !== undefined) throw new Error("joinZone: this server is already a zone");
    this.name = name;
    this.map = map;
    this.server = server;
    this.frontage = new Frontage(server, {
      map,
      bus,
      owners: options.owners ?? new Map(),
      own: map.indexOf(name),
      epoch: setting("epoch", options.epoch, Number.NaN, 1, Number.MAX_SAFE_INTEGER),
      overhangMetres: setting("overhangMetres", options.overhangMetres, 16, 0, 10_000),
      reachMetres: setting("reachMetres", options.reachMetres, 0, 0, 1e7),
      patienceSeconds: setting("patienceSeconds", options.patienceSeconds, 15, 2, 600),
    });
    server.replication.borders = this.frontage;
    const { monitor } = server;
    const { copies, post } = this.frontage;
    const links = (): number[] => [...post.neighbours.keys()];
    monitor.gauge("copies", "Read-only copies of other zones' entities", () => copies.byEntity.size);
    monitor.gauge(
      "zone_links_down",
      "Linked zones that are not being heard from",
      () => links().filter((zone) => !this.frontage.hears(zone)).length,
    );
    monitor.layer("Zone", ({ minX, minZ, maxX, maxZ }) =>
      map.extents[map.indexOf(name)]
        .map((extent) => ({
          minX: Math.max(minX, extent.minX),
          minZ: Math.max(minZ, extent.minZ),
          maxX: Math.min(maxX, extent.maxX),
          maxZ: Math.min(maxZ, extent.maxZ),
          label: name,
        }))
        .filter((shown) => shown.minX < shown.maxX && shown.minZ < shown.maxZ),
    );
  }

  /** The zones that this one exchanges messages with: those near it, and the first. */
  get neighbours(): string[] {
    return this.frontage.interest.linked.map((zone) => this.map.names[zone]);
  }

  /** Whether one of `neighbours` has answered within the last second. */
  isLinked(zone: string): boolean {
    return this.frontage.hears(this.map.indexOf(zone));
  }

  /** Goes off the bus for good. The server keeps ticking, and its copies stay for `patienceSeconds`. */
  leave(): void {
    this.frontage.leave();
  }

  /** What a living entity is called in every zone, and in saves. */
  nameOf(entity: Entity): string {
    const handle = this.server.replication.store.handleOf(entity, "nameOf");
    if (!handle.alive) throw new Error(`nameOf: this ${handle._type.name} has despawned`);
    return this.frontage.names.identities.nameAt(handle._slot);
  }

  /** The original or the copy of that name. */
  find(name: string): Entity | undefined {
    return this.frontage.names.identities.find(name) as never;
  }

  /** The zone that owns an entity, as far as this one knows. */
  ownerOf(entity: Entity): string {
    const copy = this.frontage.copies.byEntity.get(this.server.replication.store.handleOf(entity, "ownerOf"));
    return copy === undefined ? this.name : this.map.names[copy.zone];
  }

  /** Turns originals into copies, in place, as they leave for another zone. Returns the term to `adopt` them with. */
  release(entities: readonly Entity[], toZone: string): number {
    const { store } = this.server.replication;
    const handles = [...new Set(entities)].map((entity) => store.entityOf(entity, "release"));
    store.checkUnlocked("Releasing");
    if (toZone === this.name) throw new RangeError(`release: ${toZone} is this zone`);
    const unfit = handles.find(({ alive, isCopy }) => !alive || isCopy);
    if (unfit !== undefined) throw new Error(`release: this ${unfit._type.name} is a copy, or has despawned`);
    return this.frontage.custody.release(handles, this.map.indexOf(toZone));
  }

  /**
   * Makes entities this zone's, which also undoes a `release`. Those that it has copies of become originals in place.
   * `unpack` then gives them their true values and spawns the others, before the spawn hooks of the former run.
   */
  adopt(names: readonly string[], term: number, unpack: () => void = () => {}): void {
    this.server.replication.store.checkUnlocked("Adopting");
    this.frontage.custody.adopt(names, term, unpack);
  }
}

/** Makes a server one zone of a world. Call it straight after `createServer`, before a save is opened or the game set up. */
export function joinZone<Data>(server: Server<Data>, options: ZoneOptions): Zone {
  return new Zone(server as Server, options);
}
