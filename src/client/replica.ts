import { HISTORY_TICKS, type History, type Tracked } from "../core/history.ts";
import { OWNED } from "../protocol/state.ts";
import { parts as blended, blendParts } from "../schema/blend.ts";
import { isUniversal } from "../schema/conditions.ts";
import { classPerType, EntityObject } from "../schema/entity-object.ts";
import type { EntityType } from "../schema/entity-type.ts";
import { NO_ENTITIES } from "../schema/field.ts";
import type { Column, Part } from "../schema/part.ts";
import { QuaternionField, ScalarField, VectorField } from "../schema/smooth-fields.ts";
import { type PartAccessor, VectorView } from "../schema/vector-view.ts";
import type { Playhead } from "./interpolation.ts";

/** How quickly the interval between an entity's updates is believed to have shrunk, for each update. */
const INTERVAL_DECAY = 0.75;
/** This many long gaps in a row are put down to loss, before a steady interval is believed to have grown. */
const EXCUSED_GAPS = 2;

/** A client's object for one part of an entity. Games only get that of the main part, which reads the others. */
export class Replica extends EntityObject implements Tracked {
  readonly _part: Part;
  /** That of the main part, while both are here. */
  _main: Replica | undefined;
  /** In the main part's: those of the entity's parts that are here, if its type has several. */
  readonly _parts: (Replica | undefined)[] | undefined;
  readonly _history: History;
  _track = -1;
  /** Its smooth fields while it has no track. */
  readonly _restCodes: number[];
  /** Its discrete fields as they arrived, and as games see them. These are one array unless they can differ. */
  readonly _stored: unknown[];
  readonly _values: unknown[];
  /** Bit n of each stands for tick `_sampledAt - n`: whether the history has a true value there, and a teleport. */
  _samples = 1;
  _cuts = 0;
  _sampledAt: number;
  /** The ticks between its updates while it keeps changing: at the last one, and as expected for the next. */
  _gap = 1;
  _interval = 1;
  _excuses = 0;
  _playhead: Playhead | undefined = undefined;
  _role = 0;
  /** The same on every server of a cluster. Singletons and the level's entities have none, since their ids are. */
  _tag: number | undefined = undefined;
  /** `arrived` until the enter callbacks have been told of it. */
  _stage: "arrived" | "announced" | "left" = "arrived";
  /** For each watched field, its value as the game last knew it, from when it may have changed until the game is told. */
  _known: unknown[] | undefined = undefined;
  _views: (ReplicaVector | undefined)[] | undefined = undefined;

  constructor(id: number, part: Part, history: History, codes: number[], stored: unknown[], tick: number) {
    super(id);
    this._part = part;
    this._main = part.position === 0 ? this : undefined;
    this._parts = part.position === 0 && part.type.parts.length > 1 ? [this] : undefined;
    this._history = history;
    this._restCodes = codes;
    this._stored = stored;
    this._values = part.exposed.length > 0 ? [...stored] : stored;
    this._sampledAt = tick;
  }

  get alive(): boolean {
    return this._stage !== "left";
  }

  get owned(): boolean {
    return (this._role & OWNED) !== 0;
  }

  /** The array that holds its newest codes, and where they start in it. */
  get _codes(): ArrayLike<number> {
    return this._track < 0 ? this._restCodes : this._history.codes;
  }

  get _codesAt(): number {
    return this._track < 0 ? 0 : this._history.newest(this._track);
  }

  /** The replica that holds one of the entity's fields, if the client has that field. */
  _holderOf({ part }: Column): Replica | undefined {
    return part.position === 0 ? this : this._parts?.[part.position];
  }

  _rest(codes: Int32Array, at: number): void {
    for (let axis = 0; axis < this._restCodes.length; axis++) this._restCodes[axis] = codes[at + axis];
  }

  /**
   * Prepares for new codes at `tick`. Those of `baselineAge` ticks earlier, if that is not 0, are known to be true too.
   * `isInStep` says that it would have been sent in every tick in which it changed.
   */
  _sample(tick: number, baselineAge: number, isInStep: boolean): void {
    if (this._track < 0) this._history.open(this, this._restCodes, 0);
    this._history.markWritten(this._track);
    const gap = tick - this._sampledAt;
    const isRecent = gap < HISTORY_TICKS;
    this._samples = (isRecent ? this._samples << gap : 0) | 1 | (1 << baselineAge);
    this._cuts = isRecent ? this._cuts << gap : 0;
    this._sampledAt = tick;
    if (isInStep && this._interval === 1 && this._gap === 1) return;
    // One long gap is more likely a lost packet than a slow rate.
    const isSlow =
      this._gap > 1 ||
      this._interval > 1 ||
      this._type.updatesPerSecond !== Infinity ||
      this._type.slowerWithDistance.length > 0;
    // A slow entity's baselines can be the packet's by chance.
    const isQuick = isInStep && this._excuses === 0;
    // A baseline that is younger than the last update shows that it was at rest, not waiting its turn.
    this._pace(isQuick ? 1 : Math.max(1, Math.min(gap, baselineAge || gap, HISTORY_TICKS - 2)), isSlow);
  }

  /** Learns the interval from one more gap. Losses leave a steady one alone, which the server counts on when it rewinds. */
  private _pace(gap: number, isSlow: boolean): void {
    if (this._excuses > 0 && gap > this._interval + 1) {
      this._excuses--;
      return;
    }
    // A rate that does not divide the tick rate has gaps of two lengths.
    const isSteady = gap > 1 && this._gap > 1 && Math.abs(gap - this._gap) <= 1;
    this._excuses = isSteady ? EXCUSED_GAPS : 0;
    this._interval = isSteady
      ? (gap + this._gap) / 2
      : Math.max(isSlow ? gap : 1, Math.floor(this._interval * INTERVAL_DECAY));
    this._gap = gap;
  }
}

class ReplicaVector extends VectorView {
  readonly #replica: Replica;

  constructor(parts: readonly PartAccessor[], replica: Replica) {
    super(parts);
    this.#replica = replica;
  }

  static part(column: Column<VectorField>, index: number): PartAccessor {
    const { field, at } = column;
    const axis = field.axes[index];

    function getPart(this: ReplicaVector): number {
      return axis.restore(this.#replica._codes[this.#replica._codesAt + at + index]);
    }

    function getNormalisedPart(this: ReplicaVector): number {
      const first = this.#replica._codesAt + at;
      blendParts(field, this.#replica._codes, first, first, 0);
      return blended[index];
    }

    return { get: field instanceof QuaternionField ? getNormalisedPart : getPart, set: () => refuseWrite(column) };
  }
}

function refuseWrite(column: Column): never {
  throw new TypeError(`${column.path}: a client cannot write to an entity; send a command instead`);
}

/** What a field reads as while its part is not here. Every client gets an initial one, though a large one can lag. */
export function absentValue({ field, initial }: Column): unknown {
  return isUniversal(field.condition) ? field.expose(initial, NO_ENTITIES) : undefined;
}

function ownGetter(column: Column): (this: Replica) => unknown {
  const { field, at } = column;
  if (field instanceof ScalarField) {
    return function () {
      return field.axes[0].restore(this._codes[this._codesAt + at]);
    };
  }
  if (field instanceof VectorField) {
    const parts = field.axes.map((_, index) => ReplicaVector.part(column as Column<VectorField>, index));
    const View = class extends ReplicaVector {};
    return function () {
      this._views ??= new Array(at + 1);
      this._views[at] ??= new View(parts, this);
      return this._views[at];
    };
  }
  return function () {
    return this._values[at];
  };
}

export const replicaClassOf: (type: EntityType) => typeof Replica = classPerType(Replica, (column) => {
  const getOwn = ownGetter(column);

  function getConditional(this: Replica): unknown {
    const holder = this._holderOf(column);
    return holder === undefined ? absentValue(column) : getOwn.call(holder);
  }

  return { get: column.part.position === 0 ? getOwn : getConditional, set: () => refuseWrite(column) };
});
