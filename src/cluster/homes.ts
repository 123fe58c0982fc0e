import { createHash } from "node:crypto";
import type { ZoneMap } from "../borders/index.ts";
import type { Vec2, Vec3 } from "../core/vectors.ts";
import type { EntityData, EntryData, Row } from "../saves/format.ts";
import type { Game } from "../schema/game.ts";
import { MirroredSetDefinition } from "../streams/definitions.ts";

/** The zone of a record that every zone loads, until the one that owns it has written it again. */
export const UNASSIGNED = "";

/** Works out which zone of a map each record of a save belongs to. */
export class Homes {
  readonly zones: readonly string[];
  /** Differs between any two maps that would put a record in different zones. */
  readonly fingerprint: string;
  readonly game: Game;
  private readonly map: ZoneMap;

  constructor(game: Game, map: ZoneMap) {
    const extents = map.extents.map((ofZone) => ofZone.map((extent) => Object.values(extent).join()));
    this.zones = map.names;
    this.fingerprint = createHash("sha256")
      .update(JSON.stringify([map.names, extents]))
      .digest("base64url");
    this.game = game;
    this.map = map;
  }

  /** What one player or entity owns stays together. Only a running game knows where a set's sections lie. */
  of(rows: readonly Row[]): string[] {
    const data = new Map(rows.map((row) => [row.id, { row, parsed: JSON.parse(row.data) as EntityData | EntryData }]));
    const byAccount = new Map<string, string>();
    const zoneOf = (id: string): string | undefined => {
      const { row, parsed } = data.get(id) ?? {};
      if (row === undefined || parsed === undefined) return undefined;
      if (!("fields" in parsed)) return this.isLocal(row.type) ? this.keeperOf(row) : UNASSIGNED;
      if (parsed.owner !== undefined) return zoneOf(parsed.owner) ?? this.zoneOfLevel(parsed.owner.split("@")[1]);
      const field = this.game.entityTypes.find(({ name }) => name === row.type)?.place?.name;
      const place = field === undefined ? undefined : (parsed.fields[field] as unknown as Vec2 | Vec3 | undefined);
      return place === undefined ? this.zoneOfLevel(parsed.placed) : this.map.zoneAt(place);
    };
    const zones = rows.map(({ id }) => zoneOf(id));
    for (const [i, { account }] of rows.entries()) {
      const zone = zones[i];
      if (account !== null && zone !== undefined && !byAccount.has(account)) byAccount.set(account, zone);
    }
    return rows.map(({ account }, i) => (account === null ? zones[i] : byAccount.get(account)) ?? this.zones[0]);
  }

  isPlaced({ data }: Row): boolean {
    const { placed, gone } = JSON.parse(data) as EntityData;
    return placed !== undefined && !gone;
  }

  private isLocal(set: string): boolean {
    const definition = this.game.streams.find(({ name }) => name === set)?.definition;
    return definition instanceof MirroredSetDefinition && definition.options.local === true;
  }

  /** A local set's entry stays with the zone that has its writer's place in the map's order. Without one, none loads it. */
  private keeperOf({ id }: Row): string {
    const index = Number(/@(\d+)$/.exec(id)?.[1] ?? 0);
    return this.zones[index] ?? `#${index}`;
  }

  private zoneOfLevel(placed: string | undefined): string | undefined {
    const [x, y, z = y] = (placed ?? "").split("#")[0].split(",").map(Number);
    return y === undefined ? undefined : this.map.zoneAt({ x, y: z });
  }
}
