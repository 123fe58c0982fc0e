import { HISTORY_TICKS, type History, type Tracked } from "../core/history.ts";
import { OWNED } from "../protocol/state.ts";
import { classPerType, EntityObject } from "../schema/entity-object.ts";
import type { Column, EntityType } from "../schema/entity-type.ts";
import { AXIS_NAMES, type Parts, QuaternionField, ScalarField, VectorField } from "../schema/smooth-fields.ts";
import { type PartAccessor, VectorView } from "../schema/vector-view.ts";

/** A client's object for one entity. */
export class Replica extends EntityObject implements Tracked {
  readonly _history: History;
  _track = -1;
  /** Its smooth fields while it has no track. */
  readonly _restCodes: number[];
  /** Its discrete fields as they arrived, and as games see them. These are one array unless it has references. */
  readonly _stored: unknown[];
  readonly _values: unknown[];
  /** Bit n of each stands for tick `_sampledAt - n`: whether the history has a true value there, and a teleport. */
  _samples = 1;
  _cuts = 0;
  _sampledAt: number;
  _role = 0;
  /** `arrived` until the enter callbacks have been told of it. */
  _stage: "arrived" | "announced" | "left" = "arrived";
  _views: (ReplicaVector | undefined)[] | undefined = undefined;

  constructor(id: number, history: History, codes: number[], stored: unknown[], tick: number) {
    super(id);
    this._history = history;
    this._restCodes = codes;
    this._stored = stored;
    this._values = this._type.references.length > 0 ? [...stored] : stored;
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

  _rest(codes: Int32Array, at: number): void {
    for (let axis = 0; axis < this._restCodes.length; axis++) this._restCodes[axis] = codes[at + axis];
  }

  /** Prepares for new codes at `tick`. Those of `baselineAge` ticks earlier are known to be true too. */
  _sample(tick: number, baselineAge: number): void {
    if (this._track < 0) this._history.open(this, this._restCodes, 0);
    this._history.markWritten(this._track);
    const gap = tick - this._sampledAt;
    const isRecent = gap < HISTORY_TICKS;
    this._samples = (isRecent ? this._samples << gap : 0) | 1 | (1 << baselineAge);
    this._cuts = isRecent ? this._cuts << gap : 0;
    this._sampledAt = tick;
  }
}

const rotation = { x: 0, y: 0, z: 0, w: 1 } satisfies Parts;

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
      return field.blend(this.#replica._codes, first, first, 0, rotation)[AXIS_NAMES[index]];
    }

    return { get: field instanceof QuaternionField ? getNormalisedPart : getPart, set: () => refuseWrite(column) };
  }
}

function refuseWrite(column: Column): never {
  throw new TypeError(`${column.path}: a client cannot write to an entity; send a command instead`);
}

function getterFor(column: Column): (this: Replica) => unknown {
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

export const replicaClassOf: (type: EntityType) => typeof Replica = classPerType(Replica, (column) => ({
  get: getterFor(column),
  set: () => refuseWrite(column),
}));
