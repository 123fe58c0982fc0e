import { setting } from "../core/errors.ts";
import { type Entity, geometry, type Server, type Vec3 } from "../index.ts";
import type { Activities } from "./activities.ts";
import { pieceAt, removePiece } from "./breaks.ts";
import type { Change } from "./changes.ts";
import type { Colliders, DirtyChunk } from "./colliders.ts";
import type { Cut } from "./cut.ts";
import type { Pieces } from "./debris.ts";
import type { Debris } from "./definitions.ts";
import type { Islands } from "./islands.ts";
import type { CellBits } from "./rows.ts";
import type { DestructibleEntity, ServerStructure } from "./server-structure.ts";
import { centreOf, type FullPose, toWorld, ZERO } from "./space.ts";

export interface CollapseOptions {
  /** The most pieces and crumbs that break off in a tick (default 8). */
  readonly breaksPerTick?: number;
  /** About how many words of 32 cells the search for islands visits in a tick (default 8,192). */
  readonly searchWordsPerTick?: number;
}

/** Cells that have fallen off an entity. */
export interface Break {
  readonly entity: DestructibleEntity;
  readonly cells: CellBits;
  /** Absent for a crumb. */
  readonly piece: Entity<typeof Debris> | undefined;
}

/** What a collapse needs from the server's destruction. */
export interface CollapseHost {
  readonly server: Server;
  readonly islands: Islands<ServerStructure>;
  readonly activities: Activities;
  readonly pieces: Pieces | undefined;
  readonly colliders: Colliders<ServerStructure> | undefined;
  readonly poseAt: (structure: ServerStructure, time: number) => FullPose;
  readonly record: (structure: ServerStructure, change: Change, cut: Cut) => DirtyChunk[];
}

/** Breaks off what nothing holds up any more, within each tick's budgets. */
export class Collapse {
  private readonly host: CollapseHost;
  private readonly breaksPerTick: number;
  private readonly searchWordsPerTick: number;

  constructor(host: CollapseHost, options: CollapseOptions) {
    this.host = host;
    this.breaksPerTick = setting("breaksPerTick", options.breaksPerTick, 8, 1, Infinity);
    this.searchWordsPerTick = setting("searchWordsPerTick", options.searchWordsPerTick, 8192, 1, 2 ** 30);
  }

  /** Does a tick's share, and returns what fell. */
  advance(): Break[] {
    const { islands, pieces } = this.host;
    const broken: Break[] = [];
    if (islands.isIdle) return broken;
    islands.advance(this.searchWordsPerTick);
    while (broken.length < this.breaksPerTick && (pieces?.hasRoom ?? true)) {
      const loose = islands.nextLoose();
      if (loose === undefined) break;
      broken.push(this.breakOff(loose.structure, loose.cell));
    }
    return broken;
  }

  private breakOff(structure: ServerStructure, cell: Vec3): Break {
    const { entity, type } = structure;
    const { server, pieces, colliders, activities, record, poseAt } = this.host;
    const cells = pieceAt(structure, cell) as CellBits;
    const cut = removePiece(structure, cells);
    // Where no colliders are loaded, nobody is near enough to be hit by it.
    const isPiece = pieces?.isLarge(type, cut.count) && colliders?.has(structure);
    const dirty = record(structure, { kind: isPiece ? "piece" : "crumb", cell }, cut);
    if (!isPiece || !pieces) return { entity, cells, piece: undefined };
    const pose = poseAt(structure, server.time);
    const { tickRate } = server.settings;
    const next = poseAt(structure, server.time + 1 / tickRate);
    const [here, there] = [pose, next].map((each) => toWorld(type.grid, each, centreOf(cells.bounds)));
    const velocity = geometry.along(ZERO, geometry.minus(there, here), tickRate);
    const isClear = (): boolean => !dirty.some((chunk) => colliders?.isWaiting(chunk));
    const { entity: piece } = pieces.add({ entity, type, pose, velocity }, cells, isClear);
    activities.of(structure).pieces.push(piece);
    return { entity, cells, piece };
  }
}
