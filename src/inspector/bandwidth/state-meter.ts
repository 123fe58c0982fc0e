import type { BitReader } from "../../core/bit-stream.ts";
import { lowestBit, withoutLowestBit } from "../../core/bits.ts";
import {
  type Baselines,
  NO_BASELINES,
  newerAge,
  olderAge,
  reachOf,
  readBaselines,
  readMotion,
} from "../../protocol/motion.ts";
import { RunCursor } from "../../protocol/runs.ts";
import { ENTER, readIdentity, readNotice, readStateHeader } from "../../protocol/state.ts";
import type { Column, Part } from "../../schema/part.ts";
import { skipChanges } from "../../schema/skip-changes.ts";
import type { Replication } from "../../server/sending/replication.ts";
import type { Viewer } from "../../server/sending/viewer.ts";
import type { Page } from "../../store/page.ts";
import { PROTOCOL, type Tally } from "./tally.ts";

const cursor = new RunCursor();
/** One field at a time is read as if it were a whole part. It has at most four axes. */
const oneField = { fieldEnds: new Int32Array(1), wraps: new Int32Array(4) };
const [NOW, NEWER, OLDER] = [0, 4, 8];
const codes = new Int32Array(12);

/**
 * Reads a packet's state as its client will, and books each bit to the field that it belongs to. It must run as the
 * packet is sent, since it takes the client's baselines from the server's history.
 */
export class StateMeter {
  private readonly reader: BitReader;
  private readonly tally: Tally;
  private readonly replication: Replication;
  private bookedUntil: number;

  constructor(reader: BitReader, tally: Tally, replication: Replication) {
    this.reader = reader;
    this.tally = tally;
    this.replication = replication;
    this.bookedUntil = reader.position;
  }

  measure({ deliveries }: Viewer): void {
    const { reader } = this;
    const { part, baselines: usual } = readStateHeader(reader);
    this.book(PROTOCOL, "headers");
    while (reader.readFlag()) this.measureNotice();
    cursor.start(usual === NO_BASELINES ? undefined : deliveries.referenceFor(part));
    while (cursor.read(reader)) {
      const page = this.replication.store.pages[cursor.page];
      for (let rest = cursor.mask; rest !== 0; rest = withoutLowestBit(rest)) {
        const row = lowestBit(rest);
        const pair = (cursor.exceptions >>> row) & 1 ? readBaselines(reader) : cursor.shared || usual;
        this.book(page.type.name, "(addressing)");
        if (pair === NO_BASELINES) this.measureOutright(page.part);
        else this.measureMotion(page, row, pair);
        this.measureChanges(page.part);
      }
    }
    this.book(PROTOCOL, "headers");
  }

  private book(group: string, item: string): void {
    this.tally.add(group, item, this.reader.position - this.bookedUntil);
    this.bookedUntil = this.reader.position;
  }

  private bookField(column: Column): void {
    const { type, teleports } = column.part;
    this.book(type.name, column === teleports ? "(teleports)" : column.name);
  }

  private measureNotice(): void {
    const { reader } = this;
    const { slot, kind } = readNotice(reader);
    const { part } = this.replication.store.pages[slot >>> 5];
    if (kind === ENTER) readIdentity(reader, slot, this.replication.game.parts);
    this.book(part.type.name, "(entering and leaving)");
    if (kind !== ENTER) return;
    this.measureOutright(part);
    for (const column of part.discrete) {
      column.field.read(reader);
      this.bookField(column);
    }
  }

  private measureOutright({ smooth }: Part): void {
    for (const column of smooth) {
      for (const axis of column.field.axes) axis.read(this.reader);
      this.bookField(column);
    }
  }

  private measureMotion({ part, history, tracks, store }: Page, row: number, pair: Baselines): void {
    const track = tracks[row];
    const newer = history.at(track, store.capturedTick - newerAge(pair));
    const older = history.at(track, store.capturedTick - olderAge(pair));
    for (const column of part.smooth) {
      const { length } = column.field.axes;
      oneField.fieldEnds[0] = length;
      for (let i = 0; i < length; i++) {
        oneField.wraps[i] = part.wraps[column.at + i];
        // A row without a track has not moved.
        codes[NEWER + i] = track < 0 ? 0 : history.codes[newer + column.at + i];
        codes[OLDER + i] = track < 0 ? 0 : history.codes[older + column.at + i];
      }
      readMotion(this.reader, oneField, codes, NOW, NEWER, OLDER, reachOf(pair));
      this.bookField(column);
    }
  }

  private measureChanges({ discrete, type }: Part): void {
    const { reader } = this;
    if (discrete.length > 0 && reader.readFlag()) {
      for (const column of discrete) {
        if (!reader.readFlag()) continue;
        this.book(type.name, "(change flags)");
        skipChanges(reader, column.field);
        this.bookField(column);
      }
    }
    this.book(type.name, "(change flags)");
  }
}
