import { type Entity, type Server, struct, t, type Unsubscribe } from "../index.ts";
import type { Physics } from "../physics/index.ts";
import type { Cut } from "./cut.ts";
import { type Piece, shapeOfPiece } from "./debris.ts";
import { CellChanges, Debris, type Destructible } from "./definitions.ts";
import { type Changes, replay } from "./replay.ts";
import type { CellBits } from "./rows.ts";
import { type Brick, type Fetch, packPiece, unpackBricks, unpackPiece } from "./snapshots.ts";
import type { Placed, Structure } from "./structure.ts";

type Held = Structure<Placed & Entity>;
type DebrisEntity = Entity<typeof Debris>;

/** What the copies need from the server's destruction. */
export interface CopyHost<S> {
  readonly server: Server;
  readonly physics: Physics | undefined;
  readonly types: readonly Destructible[];
  structureOf(entity: Entity | undefined): S | undefined;
  cut(structure: S, cut: Cut): void;
  replace(structure: S, cells: CellBits): void;
  /** Answers once all changes so far have been sent. */
  enqueue(structure: S, fetch: Fetch): void;
  piecesOf(structure: S): Piece[];
}

interface Doubt {
  /** When its cells are asked for, or asked for again. */
  askTime: number;
  /** Set while its cells are known to be wrong: the clients that want them meanwhile. */
  waiting: Fetch[] | undefined;
}

/** `damageChecksum` may differ for this long after a change, since its zone lets the cells rest before it renews that. */
const TRUST_SECONDS = 1.5;
const RETRY_SECONDS = 2;

const bytes = t.bytes({ maxLength: 2 ** 20 });
const WHOLE = {
  bricks: t.list(struct({ brick: t.int(), bytes }), { maxLength: 65_536 }),
  pieces: t.list(struct({ entity: t.ref(Debris), bytes }), { maxLength: 4096 }),
};

/** Keeps the cells and the debris of other zones' destructibles, as a client does, and tells those zones of this one's. */
export class Copied<S extends Held> {
  readonly pieces = new Map<object, Pick<Piece, "type" | "cells" | "packed"> & { readonly remove: Unsubscribe }>();
  /** Sends what an original's viewers are being sent. */
  readonly announce;
  private readonly ask;
  private readonly doubts = new Map<S, Doubt>();
  private readonly trustedUntil = new WeakMap<S, number>();
  private readonly movers = new Map<object, () => void>();
  private readonly host: CopyHost<S>;

  constructor(host: CopyHost<S>, subscriptions: Unsubscribe[]) {
    const { server } = host;
    const only = { copies: "only" } as const;
    this.host = host;
    this.announce = server.bulletin("CellChanges", CellChanges.fields, (payload, entity) => {
      const structure = host.structureOf(entity);
      if (structure !== undefined && this.doubts.get(structure)?.waiting === undefined) this.apply(structure, payload);
    });
    const tellWhole = server.bulletin("Cells", WHOLE, ({ bricks, pieces }, entity) => {
      const structure = host.structureOf(entity);
      const waiting = structure && this.doubts.get(structure)?.waiting;
      if (structure === undefined || waiting === undefined) return;
      host.replace(structure, unpackBricks(structure.grid, bricks));
      for (const sent of pieces) {
        const piece = unpackPiece(host.types, sent.bytes);
        if (sent.entity && piece) this.addPiece(sent.entity, piece);
      }
      this.forget(structure);
      this.trustedUntil.set(structure, server.time + TRUST_SECONDS);
    });
    this.ask = server.errand("FetchCells", {}, (_, entity) => {
      const structure = host.structureOf(entity);
      const deliver = (bricks: Brick[]): void => {
        const pieces = host.piecesOf(structure as S).map((piece) => ({
          entity: piece.entity,
          bytes: packPiece(host.types.indexOf(piece.type), piece.type, piece.cells),
        }));
        if (entity?.alive && !entity.isCopy) tellWhole(entity, { bricks, pieces });
      };
      if (structure !== undefined) host.enqueue(structure, { deliver });
    });
    const move = (entity: object): void => this.movers.get(entity)?.();
    subscriptions.push(
      server.onDespawn(Debris, (entity) => this.removePiece(entity), only),
      server.onChange(Debris, "position", move, only),
      server.onChange(Debris, "rotation", move, only),
      () => {
        for (const entity of this.pieces.keys()) this.removePiece(entity);
      },
    );
  }

  /** A copy has come, or its `damageChecksum` has changed. */
  doubt(structure: S): void {
    if (!this.doubts.has(structure)) this.doubts.set(structure, { askTime: -Infinity, waiting: undefined });
    this.review(structure, this.doubts.get(structure) as Doubt);
  }

  /** Its cells are no longer in doubt, or no longer a copy. */
  forget(structure: S): void {
    for (const fetch of this.doubts.get(structure)?.waiting ?? []) this.host.enqueue(structure, fetch);
    this.doubts.delete(structure);
  }

  /** Returns whether a client's fetch has to wait for the structure's own zone. */
  holds(structure: S, fetch: Fetch): boolean {
    return this.doubts.get(structure)?.waiting?.push(fetch) !== undefined;
  }

  update(): void {
    if (this.doubts.size > 0) for (const [structure, doubt] of this.doubts) this.review(structure, doubt);
  }

  private review(structure: S, doubt: Doubt): void {
    const { time } = this.host.server;
    if (doubt.waiting === undefined) {
      if (structure.checksum === structure.entity.damageChecksum) this.doubts.delete(structure);
      if (!this.doubts.has(structure) || time < (this.trustedUntil.get(structure) ?? -Infinity)) return;
      doubt.waiting = [];
    }
    if (time < doubt.askTime) return;
    doubt.askTime = time + RETRY_SECONDS;
    this.ask(structure.entity);
  }

  private apply(structure: S, changes: Changes<DebrisEntity>): void {
    const { host } = this;
    const { type, grid } = structure;
    const broken = replay(
      structure,
      changes,
      (cut) => host.cut(structure, cut),
      () => host.replace(structure, grid),
    );
    this.trustedUntil.set(structure, host.server.time + TRUST_SECONDS);
    if (structure.check !== changes.check) this.doubts.set(structure, { askTime: -Infinity, waiting: [] });
    else for (const { entity, cells } of broken) if (entity) this.addPiece(entity, { type, cells });
  }

  private addPiece(entity: DebrisEntity, { type, cells }: Pick<Piece, "type" | "cells">): void {
    if (!entity.isCopy || this.pieces.has(entity)) return;
    const collider = this.host.physics?.addCollider(shapeOfPiece(type, cells), entity, entity);
    this.pieces.set(entity, { type, cells, remove: () => collider?.remove() });
    this.movers.set(entity, () => collider?.move(entity));
  }

  private removePiece(entity: object): void {
    this.pieces.get(entity)?.remove();
    this.pieces.delete(entity);
    this.movers.delete(entity);
  }
}
