import type { Client, MirroredSetDefinition, Tile, Unsubscribe, Vec3 } from "wildwire";
import { type CellBits, Debris, type DestructibleEntity } from "wildwire/destruction";
import type { Physics } from "wildwire/physics";
import { SIGHT_METRES } from "../../../examples/frontier/bots/body.ts";
import { Forest } from "../../../examples/frontier/forest/shared.ts";
import { WALLS } from "../../../examples/frontier/fort/shared.ts";
import { game } from "../../../examples/frontier/game.ts";
import { grid, metresBetween, VIEW_METRES } from "../../../examples/frontier/land/space.ts";
import type { Frontier } from "../../../examples/frontier/world.ts";
import type { Settler } from "../play/settler.ts";
import type { Usage } from "../play/usage.ts";
import { demand, shown } from "./fault.ts";
import type { Viewer } from "./sight.ts";

const SETS = game.streams.filter(({ definition }) => definition.kind === "mirroredSet");
const GONE = Forest.definitions.mirroredSets?.ForestGone as MirroredSetDefinition;
/** A view is reported every 4 m, tiles are given that much early, and they are kept for half a tile more. */
const FURTHEST_METRES = VIEW_METRES + 8 + grid.sizeMetres / 2;

/** After joining afresh, a client goes on showing its old tiles for this long. */
const CARRY_OVER_SECONDS = 16;

/** Well within the tiles that physics keeps. */
const TRUNK_METRES = 25;

const metresTo = ({ minX, minZ, maxX, maxZ }: Tile, { x, z }: Vec3): number =>
  Math.hypot(Math.max(minX - x, 0, x - maxX), Math.max(minZ - z, 0, z - maxZ));

export const wallsOf = ({ server }: Frontier): DestructibleEntity[] =>
  Object.values(WALLS).flatMap((type) => server.query(type));
export const hashOf = ({ words }: CellBits): number =>
  words.reduce((hash, word) => Math.imul(hash ^ word, 0x01000193) ^ (hash >>> 15), 1);

/** Holds a client's forest, sets and walls to the server's, as they have been for the last few ticks. */
export class SceneryCheck {
  private readonly changedPlants = new Set<number>();
  private readonly changedTiles = new Set<number>();
  private readonly wallHashes = new Map<number, Set<number>>();
  private readonly places = new Map<Viewer, Vec3[]>();
  private readonly oldPieces: ReadonlySet<number>;
  private readonly world: Frontier;
  readonly subscriptions: readonly Unsubscribe[];

  constructor(world: Frontier, viewers: readonly Viewer[]) {
    this.world = world;
    for (const viewer of viewers) this.places.set(viewer, []);
    this.oldPieces = new Set(world.server.query(Debris).map(({ id }) => id));
    const changed = ({ id, position }: { id: number; position: Vec3 }): void => {
      this.changedPlants.add(id);
      this.changedTiles.add(grid.tileAt(position).id);
    };
    this.subscriptions = [world.forest.onFell(({ instance }) => changed(instance)), world.forest.onRespawn(changed)];
  }

  /** Call after each tick. */
  observe(): void {
    for (const [{ position }, places] of this.places) places.push({ ...position });
    for (const wall of wallsOf(this.world))
      this.wallHashes.set(
        wall.id,
        (this.wallHashes.get(wall.id) ?? new Set()).add(hashOf(this.world.destruction.cellsOf(wall))),
      );
  }

  checkForest({ client, forest, bot, rejoinTime }: Settler, viewer: Viewer, hasWholeView: boolean, usage: Usage): void {
    const places = this.places.get(viewer) as Vec3[];
    const isAlwaysNear = (tile: Tile, metres: number): boolean =>
      places.every((place) => metresTo(tile, place) < metres);
    const shownTiles = new Set(forest.shownTiles.map(({ id }) => id));
    grid.forEachNear({ x: 0, y: 0, z: 0 }, 2 * grid.reachMetres, (id, column, row) => {
      const tile = grid.tile(column, row);
      const name = `tile ${column}, ${row}`;
      if (
        metresTo(tile, places[0]) > FURTHEST_METRES &&
        places.every((place) => metresTo(tile, place) > FURTHEST_METRES)
      ) {
        demand(client.mirroredSet(GONE, id).size === 0, () => `it has what is gone from the distant ${name}`);
        demand(!shownTiles.has(id) || bot.time < rejoinTime + CARRY_OVER_SECONDS, () => `it shows the distant ${name}`);
        return;
      }
      this.checkSets(client, tile, isAlwaysNear(tile, VIEW_METRES));
      if (isAlwaysNear(tile, hasWholeView ? VIEW_METRES : SIGHT_METRES))
        demand(shownTiles.has(id), () => `it does not show the forest of ${name}`);
      if (!shownTiles.has(id) || !isAlwaysNear(tile, VIEW_METRES)) return;
      const [held, truth] = [forest, this.world.forest].map((stand) =>
        stand.standingIn(tile).filter(({ id }) => !this.changedPlants.has(id)),
      );
      demand(
        held.length === truth.length && held.every(({ id }, i) => id === truth[i].id),
        () => `it shows ${held.length} plants in ${name}, and not the ${truth.length} that stand there`,
      );
      for (const plant of held) {
        const form = forest.shownAs(plant);
        const isRight = form === "entity" ? forest.entityOf(plant)?.alive === true : form === "instance";
        demand(isRight, () => `it shows plant ${plant.id} as ${form}`);
      }
      usage.note("felled tiles compared", client.mirroredSet(GONE, id).size > 1);
    });
  }

  /** Both sides make trunks with the same code, so each is held to the forest itself. */
  checkTrunks(physics: Physics, viewer: Viewer, felled: Iterable<number>, usage: Usage): void {
    const { forest } = this.world;
    const stumps = [...felled].flatMap((id) => forest.instance(id) ?? []);
    for (const plant of [...forest.near(viewer.position, TRUNK_METRES), ...stumps]) {
      if (!plant.kind.blocks || this.changedPlants.has(plant.id) || metresBetween(plant, viewer) > TRUNK_METRES)
        continue;
      const position = { ...plant.position, y: plant.position.y + 0.6 };
      const isFelled = forest.isFelled(plant);
      const neighbours = forest.overlap({ from: position, to: position, radius: 0.1 });
      if (isFelled && neighbours.length > 0) continue;
      // A hut may stand on a stump.
      const { isBlocked } = physics.overlap(
        { sphere: { radius: 0.02 }, position },
        { except: (entity) => entity !== undefined },
      );
      demand(
        isBlocked !== isFelled,
        () => `plant ${plant.id} ${isFelled ? "is felled, and still" : "stands, and never"} blocks`,
      );
      usage.note("stumps felt", isFelled);
    }
  }

  checkWalls({ client, destruction }: Settler, usage: Usage): void {
    const drawn = new Map<number | undefined, CellBits>();
    destruction.watch({ add: ({ entity, cells }) => drawn.set(entity?.id, cells) })();
    for (const wall of Object.values(WALLS).flatMap((type) => client.query(type))) {
      const cells = drawn.get(wall.id);
      demand(cells !== undefined, () => `it does not show wall ${wall.id}`);
      demand(this.wallHashes.get(wall.id)?.has(hashOf(cells)) === true, () => `its cells of wall ${wall.id} differ`);
      usage.note("damaged walls compared", wall.damageChecksum !== 0);
    }
    for (const { id } of client.query(Debris))
      demand(drawn.has(id) || !this.oldPieces.has(id), () => `it does not show piece ${id}`);
  }

  private checkSets(client: Client, { id }: Tile, isDue: boolean): void {
    for (const { name, definition } of SETS)
      if (definition !== GONE)
        demand(
          client.mirroredSet(definition as MirroredSetDefinition, id).size === 0,
          () => `it has the server's own set ${name}`,
        );
    if (!isDue) return;
    demand(client.mirroredSet(GONE, id).complete, () => `its section ${id} of what is gone is not complete`);
    if (this.changedTiles.has(id)) return;
    const [held, truth] = [client, this.world.server].map((side) =>
      shown([...side.mirroredSet(GONE, id)].map(shown).sort()),
    );
    demand(held === truth, () => `its section ${id} of what is gone has ${held}, and not ${truth}`);
  }
}

/** A set mends itself, which would hide that it went wrong. */
export function forbidDrift(client: Client): void {
  client.onMirroredSet(GONE, { drift: () => demand(false, () => "its set of what is gone drifted") });
}
