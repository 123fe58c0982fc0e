/** How many ticks of motion are kept. A baseline must be younger than this. */
export const HISTORY_TICKS = 32;

const SMALLEST_CAPACITY = 4;

/** Something whose motion a `History` records. */
export interface Tracked {
  /** Its track, or -1 while it has none. */
  _track: number;
  /** Called before its track is closed, with the codes it has had throughout the history. */
  _rest(codes: Int32Array, at: number): void;
}

/**
 * The quantised motion of one entity type over the last `ticks` ticks. Only entities that have changed in that
 * time have a track, so memory follows what moves. Server and client each keep one, which is why they agree on baselines.
 */
export class History {
  /** One frame per tick; in each frame, `stride` codes per track. */
  codes = new Int32Array(0);
  readonly stride: number;
  /** How far back it goes, a power of two. It can be raised until the first track is opened. */
  ticks = HISTORY_TICKS;
  private capacity = 0;
  /** Per track: whether it was written since the last sweep. */
  private written = new Uint8Array(0);
  private readonly owners: Tracked[] = [];
  private tick = 0;
  private sweptAt = 0;

  constructor(stride: number) {
    this.stride = stride;
  }

  /** Where the codes of track 0 at `tick` start. Changes when a track is opened or the history advances. */
  frame(tick: number): number {
    return (tick & (this.ticks - 1)) * this.capacity * this.stride;
  }

  /** Where a track's codes at `tick` start. */
  at(track: number, tick: number): number {
    return this.frame(tick) + track * this.stride;
  }

  newest(track: number): number {
    return this.at(track, this.tick);
  }

  /** Moves on to `tick`. Every track keeps its codes until they are overwritten. */
  advance(tick: number): void {
    if (this.owners.length === 0) this.sweptAt = tick;
    else if (this.tick - this.sweptAt >= this.ticks) this.sweep();
    const used = this.owners.length * this.stride;
    if (used > 0) {
      const newest = this.frame(this.tick);
      const last = Math.min(tick, this.tick + this.ticks - 1);
      for (let next = this.tick + 1; next <= last; next++)
        this.codes.copyWithin(this.frame(next), newest, newest + used);
    }
    this.tick = tick;
  }

  /** Gives `owner` a track that has held `codes` for the whole history. */
  open(owner: Tracked, codes: ArrayLike<number>, from: number): void {
    if (this.owners.length === this.capacity) this.resize(Math.max(SMALLEST_CAPACITY, Math.ceil(this.capacity * 1.5)));
    const track = this.owners.push(owner) - 1;
    owner._track = track;
    for (let tick = 0; tick < this.ticks; tick++) {
      const at = this.at(track, tick);
      for (let axis = 0; axis < this.stride; axis++) this.codes[at + axis] = codes[from + axis];
    }
  }

  /** Makes `owner` the owner of the track that it names. */
  reassign(owner: Tracked): void {
    this.owners[owner._track] = owner;
  }

  /** Keeps a track open for at least another `ticks`. */
  markWritten(track: number): void {
    this.written[track] = 1;
  }

  /** Closes a track. The last track takes its place, so that a frame is copied in one piece. */
  close(track: number): void {
    const owner = this.owners[track];
    owner._rest(this.codes, this.newest(track));
    const last = this.owners.pop() as Tracked;
    if (last !== owner) {
      for (let tick = 0; tick < this.ticks; tick++) {
        const from = this.at(last._track, tick);
        const to = this.at(track, tick);
        for (let axis = 0; axis < this.stride; axis++) this.codes[to + axis] = this.codes[from + axis];
      }
      this.written[track] = this.written[last._track];
      this.owners[track] = last;
      last._track = track;
    }
    owner._track = -1;
  }

  private sweep(): void {
    this.sweptAt = this.tick;
    for (let track = this.owners.length - 1; track >= 0; track--) {
      if (this.written[track] === 0) this.close(track);
    }
    this.written.fill(0);
    if (this.capacity > 4 * Math.max(SMALLEST_CAPACITY, this.owners.length)) this.resize(2 * this.owners.length);
  }

  private resize(capacity: number): void {
    const codes = new Int32Array(this.ticks * capacity * this.stride);
    const used = this.owners.length * this.stride;
    for (let tick = 0; tick < this.ticks; tick++) {
      codes.set(this.codes.subarray(this.frame(tick), this.frame(tick) + used), tick * capacity * this.stride);
    }
    const written = new Uint8Array(capacity);
    written.set(this.written.subarray(0, this.owners.length));
    this.codes = codes;
    this.written = written;
    this.capacity = capacity;
  }
}
