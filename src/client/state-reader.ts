import { IntList } from "../core/arrays.ts";
import type { BitReader } from "../core/bit-stream.ts";
import { lowestBit, widen16, withoutLowestBit } from "../core/bits.ts";
import { MalformedError } from "../core/errors.ts";
import { HISTORY_TICKS } from "../core/history.ts";
import {
  type Baselines,
  NO_BASELINES,
  newerAge,
  olderAge,
  reachOf,
  readBaselines,
  readMotion,
  readOutright,
} from "../protocol/motion.ts";
import { RunCursor } from "../protocol/runs.ts";
import {
  DESTROYED,
  ENTER,
  readDiscreteChanges,
  readEveryDiscrete,
  readIdentity,
  readNotice,
  readStateHeader,
} from "../protocol/state.ts";
import type { Mirror } from "./mirror.ts";

class ReceivedRuns extends IntList {
  tick = -1;
}

/** Applies the server's state packets to a mirror. */
export class StateReader {
  /** The newer baseline of the last packet that was applied. */
  baselineTick = 0;
  /** The runs of recent packets, by tick and part, since later ones repeat them. */
  readonly #runs: ReceivedRuns[][] = Array.from({ length: HISTORY_TICKS }, () => []);
  readonly #cursor = new RunCursor();
  mirror: Mirror;

  constructor(mirror: Mirror) {
    this.mirror = mirror;
  }

  /** The mirror's number for the tick with these low 16 bits. The mirror moves on to it, if it is newer. */
  reach(low: number): number {
    // Starting a lap up keeps the number of a slightly older tick from being negative.
    const tick = this.mirror.tick < 0 ? low + 0x1_0000 : widen16(low, this.mirror.tick);
    this.mirror.advance(tick);
    return tick;
  }

  /** Returns false, having applied nothing, for a packet that a later tick has overtaken. */
  readBody(reader: BitReader): boolean {
    const { tick: low, part, baselines } = readStateHeader(reader);
    const tick = this.reach(low);
    if (tick < this.mirror.tick) return false;
    while (reader.readFlag()) this.#readNotice(reader, tick);

    const cursor = this.#cursor;
    const referenceTick = tick - newerAge(baselines);
    this.baselineTick = referenceTick;
    const reference = this.#runsOf(referenceTick)[part];
    cursor.start(baselines !== NO_BASELINES && reference?.tick === referenceTick ? reference : undefined);
    this.#runsOf(tick)[part] ??= new ReceivedRuns();
    const received = this.#runsOf(tick)[part];
    received.tick = tick;
    received.length = 0;
    while (cursor.read(reader)) {
      received.push(cursor.page);
      received.push(cursor.mask);
      this.#readRecords(reader, tick, baselines);
    }
    return true;
  }

  readLargeEntity(reader: BitReader): void {
    this.#readNotice(reader, this.reach(reader.read(16)));
  }

  #runsOf(tick: number): ReceivedRuns[] {
    return this.#runs[tick & (HISTORY_TICKS - 1)];
  }

  #readNotice(reader: BitReader, tick: number): void {
    const { slot, kind, tag } = readNotice(reader);
    if (kind !== ENTER) {
      this.mirror.remove(slot, kind === DESTROYED ? "destroyed" : "out-of-range");
      return;
    }
    const { id, part, role } = readIdentity(reader, slot, this.mirror.parts);
    if ((this.mirror.pages.get(slot >>> 5)?.part ?? part) !== part) throw new MalformedError("a page holds two types");
    const codes = part.axes.map(() => 0);
    readOutright(reader, part, codes, 0);
    this.mirror.put(slot, { id, tag, part, role, codes, stored: readEveryDiscrete(reader, part) }, tick);
  }

  #readRecords(reader: BitReader, tick: number, ofPacket: Baselines): void {
    const { mirror } = this;
    const { mask, exceptions, shared } = this.#cursor;
    const usual = shared || ofPacket;
    const page = mirror.pages.get(this.#cursor.page);
    if (page === undefined) throw new MalformedError("it updates entities that are not in view");
    const { part, rows } = page;
    const history = mirror.histories[part.index];
    const { watchesMotion } = mirror.callbacks.byType[part.type.index];
    const usualReach = reachOf(usual);
    for (let rest = mask; rest !== 0; rest = withoutLowestBit(rest)) {
      const row = lowestBit(rest);
      const entity = rows[row];
      if (entity === undefined) throw new MalformedError("it updates an entity that is not in view");
      const isException = ((exceptions >>> row) & 1) === 1;
      const pair = isException ? readBaselines(reader) : usual;
      if (watchesMotion) mirror.callbacks.mayMove(entity);
      entity._sample(tick, newerAge(pair), !isException && !shared);
      const now = history.at(entity._track, tick);
      if (pair === NO_BASELINES) {
        readOutright(reader, part, history.codes, now);
      } else {
        const newer = history.at(entity._track, tick - newerAge(pair));
        const older = history.at(entity._track, tick - olderAge(pair));
        readMotion(reader, part, history.codes, now, newer, older, pair === usual ? usualReach : reachOf(pair));
      }
      readDiscreteChanges(reader, part, entity, mirror);
    }
  }
}
