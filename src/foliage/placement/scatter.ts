import { setting, within } from "../../core/errors.ts";
import { type Quat, Random, type Tile, type TileGrid } from "../../index.ts";
import { MAX_PER_TILE } from "../entity.ts";
import { mix } from "./mix.ts";
import { type KindList, Patch, type Planted } from "./patch.ts";
import type { FoliagePlacement, Layout } from "./placement.ts";

export interface ScatterOptions<Name extends string> {
  /** A whole number (default 1). */
  readonly seed?: number;
  /** The world is cut into squares this wide, and each has at most one instance (default 4). */
  readonly spacingMetres?: number;
  /**
   * The share of squares that each kind gets, such as `{ pine: 0.5, rock: 0.1 }`. Or a function that gives a place's kind, or
   * `undefined` for none, from its coordinates and a seeded `roll` from 0 to 1.
   */
  readonly kinds: { readonly [Key in Name]: number } | ((x: number, z: number, roll: number) => Name | undefined);
  /** The ground's height (default 0). */
  readonly heightAt?: (x: number, z: number) => number;
  /** The range of sizes (default 0.8 to 1.2). */
  readonly scale?: { readonly min: number; readonly max: number };
}

/** The share of its square that an instance may stand in, so that neighbours keep a gap. */
const JITTER = 0.7;

/** A random turn about y. Sines differ between engines and square roots do not, so it comes from a point in a disc. */
function turnFrom(random: Random): Quat {
  for (;;) {
    const y = 2 * random.next() - 1;
    const w = random.next();
    const length = Math.sqrt(y * y + w * w);
    if (length <= 1 && length > 0.01) return { x: 0, y: y / length, z: 0, w: w / length };
  }
}

function byShares(
  shares: Readonly<Record<string, number>>,
  list: KindList,
): (x: number, z: number, roll: number) => string | undefined {
  let total = 0;
  const limits = Object.keys(shares)
    .sort()
    .map((name) => {
      total += within(`scatter: kinds.${list.named(name, "scatter").name}`, shares[name], 0, 1);
      return { name, below: total };
    });
  if (total > 1 + 1e-9) throw new RangeError(`scatter: the shares of the kinds add up to ${total}, which is over 1`);
  return (_x, _z, roll) => limits.find(({ below }) => roll < below)?.name;
}

function layScatter(options: ScatterOptions<string>, grid: TileGrid, list: KindList): Layout {
  const { kinds, heightAt = () => 0 } = options;
  const seed = setting("scatter: seed", options.seed, 1, -(2 ** 31), 2 ** 32);
  if (!Number.isInteger(seed)) throw new RangeError(`scatter: seed: ${seed} is not a whole number`);
  const closest = grid.sizeMetres / (Math.floor(Math.sqrt(MAX_PER_TILE)) - 1);
  const spacing = setting("scatter: spacingMetres", options.spacingMetres, 4, closest, 100_000);
  const minScale = setting("scatter: scale.min", options.scale?.min, 0.8, 0.001, 1000);
  const maxScale = setting("scatter: scale.max", options.scale?.max, 1.2, minScale, 1000);
  const kindAt = typeof kinds === "function" ? kinds : byShares(kinds, list);
  const seedHash = mix(seed, 1);

  function plant(tile: Tile, column: number, row: number): Planted | undefined {
    const random = new Random(mix(mix(seedHash, column), row));
    const x = (column + 0.5 + JITTER * (random.next() - 0.5)) * spacing;
    const z = (row + 0.5 + JITTER * (random.next() - 0.5)) * spacing;
    const isInTile = x >= tile.minX && x < tile.maxX && z >= tile.minZ && z < tile.maxZ;
    const name = isInTile && grid.contains({ x, y: z }) ? kindAt(x, z, random.next()) : undefined;
    if (name === undefined) return undefined;
    const size = random.between(minScale, maxScale);
    return {
      kind: list.named(name, "scatter"),
      position: { x, y: heightAt(x, z), z },
      rotation: turnFrom(random),
      scale: { x: size, y: size, z: size },
    };
  }

  return {
    description: `a scatter with seed ${seed}, every ${spacing} m, at scales of ${minScale} to ${maxScale}`,
    overhangMetres: maxScale * Math.max(...list.kinds.map(({ collider }) => collider?.radius ?? 0)),
    patchOf(tile) {
      const planted: Planted[] = [];
      for (let column = Math.floor(tile.minX / spacing); column * spacing < tile.maxX; column++) {
        for (let row = Math.floor(tile.minZ / spacing); row * spacing < tile.maxZ; row++) {
          const one = plant(tile, column, row);
          if (one !== undefined) planted.push(one);
        }
      }
      return new Patch(tile, list, planted);
    },
  };
}

/** Places instances from a seed. Each tile is worked out when it is needed, alike on every machine. */
export function scatter<const Name extends string>(options: ScatterOptions<Name>): FoliagePlacement<Name> {
  return { lay: (grid, list) => layScatter(options, grid, list) };
}
