import { setting, within } from "../core/errors.ts";
import { type Client, type GameDefinitions, type Server, type TileGrid, type Tiles, t, table } from "../index.ts";
import { type FoliageEntityDefinition, foliageEntity, MAX_REACH_METRES } from "./entity.ts";
import { checkedKinds, checkedName, type FoliageKind, type KindOptions, kindsTable } from "./kinds.ts";
import { type Messages, messagesOf } from "./messages.ts";
import { KindList } from "./placement/patch.ts";
import type { FoliagePlacement, Layout } from "./placement/placement.ts";
import { respawning } from "./respawn/record.ts";

export interface FoliageOptions<Kinds> {
  /** Starts the names of its definitions, in the handshake and in saves (default `"Foliage"`). */
  readonly name?: string;
  readonly grid: TileGrid;
  readonly kinds: Kinds;
  readonly placement: FoliagePlacement<NoInfer<keyof Kinds & string>>;
  /** A client has the tiles that are this near its view (default 200). */
  readonly viewMetres?: number;
  /** How far a player's swing reaches, unless its tool says otherwise (default 3). */
  readonly reachMetres?: number;
  /** How near a gatherable must be to be aimed at or picked (default 2.5). */
  readonly gatherMetres?: number;
}

/** A kind that was given a collider or health is known to have it. */
type Measured<Given> = Pick<
  Required<FoliageKind>,
  {
    [Column in "collider" | "health"]: Given extends Record<Column, object | number> ? Column : never;
  }["collider" | "health"]
>;

type KindsOf<Kinds> = {
  [Name in keyof Kinds & string]: Omit<Kinds[Name], keyof FoliageKind> &
    FoliageKind & { readonly name: Name } & Measured<Kinds[Name]>;
}[keyof Kinds & string];

/** The type of a foliage's kinds, with the game's own columns: `KindOf<typeof Forest>`. */
export type KindOf<F extends Foliage> = F["kinds"][number];

const MAX_TILE_METRES = 1024;
const MAX_VIEW_TILES = 32;

/** Kinds of trees, rocks and plants, and where they stand. It holds no state, so both sides share one. */
export class Foliage<Kind extends FoliageKind = FoliageKind> {
  readonly name: string;
  readonly grid: TileGrid;
  /** In the order of their names. */
  readonly kinds: readonly Kind[];
  /** Give this to `defineGame`. */
  readonly definitions: GameDefinitions;
  readonly viewMetres: number;
  readonly reachMetres: number;
  readonly gatherMetres: number;
  /** @internal */
  readonly entityTypes: ReadonlySet<FoliageEntityDefinition>;
  /** @internal */
  readonly layout: Layout;
  /** @internal */
  readonly messages: Messages;

  /** @internal */
  constructor(options: FoliageOptions<Readonly<Record<string, KindOptions>>>) {
    const { grid, placement } = options;
    const name = checkedName("foliage: name", options.name ?? "Foliage");
    const size = within(`${name}: grid.sizeMetres`, grid?.sizeMetres, 1, MAX_TILE_METRES);
    within(`${name}: grid.reachMetres`, grid.reachMetres, 1, MAX_REACH_METRES);
    const plain = foliageEntity({});
    const kinds = checkedKinds(`${name}.kinds`, options.kinds, plain);
    const { messages, definitions } = messagesOf(name);
    const mostView = MAX_VIEW_TILES * size;
    this.name = name;
    this.grid = grid;
    this.kinds = kinds as Kind[];
    this.viewMetres = setting(`${name}: viewMetres`, options.viewMetres, Math.min(200, mostView), 1, mostView);
    this.reachMetres = setting(`${name}: reachMetres`, options.reachMetres, 3, 0, 1000);
    this.gatherMetres = setting(`${name}: gatherMetres`, options.gatherMetres, 2.5, 0, 1000);
    this.entityTypes = new Set(kinds.map(({ entity }) => entity));
    this.layout = placement.lay(grid, new KindList(kinds));
    this.messages = messages;
    // The handshake quotes the names of rows that differ, so this one's name is the whole description.
    const description = `${this.layout.description}, in tiles of ${size} m out to ${grid.reachMetres} m`;
    this.definitions = {
      ...definitions,
      entities: { [`${name}Entity`]: plain },
      mirroredSets: { ...definitions.mirroredSets, ...respawning.mirroredSets },
      tables: {
        [`${name}Kinds`]: kindsTable(kinds),
        [`${name}Placement`]: table({ is: t.bool() }, { [description]: { is: true } }),
      },
    };
  }

  /** @internal The distinct sets of tiles among these; throws unless each is of this side and has tiles of this size. */
  checkedTiles(side: Server | Client, ...given: readonly (Tiles | undefined)[]): Tiles[] {
    const all = [...new Set(given)].filter((tiles) => tiles !== undefined);
    if (all.some((tiles) => tiles.side !== side))
      throw new Error(`${this.name}: its tiles and physics must be those of the same server or client`);
    const other = all.find(({ grid }) => grid.sizeMetres !== this.grid.sizeMetres);
    if (other === undefined) return all;
    throw new RangeError(
      `${this.name}: its grid has tiles of ${this.grid.sizeMetres} m, but those given are of ${other.grid.sizeMetres} m`,
    );
  }
}

/** Defines a forest. List its `definitions`, and any entity types that its kinds name, in `defineGame`. */
export function foliage<Kinds extends Readonly<Record<string, KindOptions & { readonly [column: string]: unknown }>>>(
  options: FoliageOptions<Kinds>,
): Foliage<KindsOf<Kinds>> {
  return new Foliage({ ...options, kinds: options.kinds as Readonly<Record<string, KindOptions>> });
}
