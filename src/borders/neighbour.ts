// A frame is all that one zone has for another in one tick, and is applied whole.
//
//   float64      the tick
//   packets      each after a 1 bit: a flag if it is of the sender's feed and not an answer to the receiver's, then bytes
//   bytes        the notes as a JSON array, or nothing

import { BitReader, BitWriter } from "../core/bit-stream.ts";
import { MalformedError } from "../core/errors.ts";
import type { Transport } from "../link/transport.ts";
import type { Server } from "../server/server.ts";
import { Cadence } from "./cadence.ts";
import type { Feed } from "./feed.ts";
import type { Intake } from "./intake.ts";
import type { Line } from "./line.ts";
import type { Note } from "./notes.ts";

/** A link counts as down after this long without an ack. Heartbeats are four times as frequent. */
const SILENT_SECONDS = 1;
const NO_BYTES = new Uint8Array(0);

const reader = new BitReader();
const writer = new BitWriter();
const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** What a neighbour needs from its zone. */
export interface Host {
  readonly server: Server;
  openFeed(zone: number, transport: Transport): Feed;
  openIntake(zone: number, transport: Transport): Intake;
  opened(neighbour: Neighbour): void;
  closed(neighbour: Neighbour, hasTimedOut: boolean): void;
  /** Once a frame's entities have entered and changed. */
  entitiesApplied(): void;
  handle(note: Note, from: Neighbour): void;
}

/** All that passes between this zone and one other, through any number of sessions. */
export class Neighbour {
  readonly zone: number;
  readonly line: Line;
  /** Set while a session is open. */
  feed: Feed | undefined = undefined;
  /** Whether the other zone has said that it is about to stop, and whether it has heard that this one is. */
  isLeaving = false;
  isHolding = false;
  private intake: Intake | undefined = undefined;
  private cadence = new Cadence();
  private endings = 0;
  private readonly packets: [isOfFeed: boolean, bytes: Uint8Array][] = [];
  private readonly notes: string[] = [];
  private readonly host: Host;

  constructor(host: Host, zone: number, line: Line) {
    this.host = host;
    this.zone = zone;
    this.line = line;
  }

  get isOpen(): boolean {
    return this.feed !== undefined && this.endings === this.line.endings;
  }

  /** Whether the other zone is keeping up with this one. */
  get isHeard(): boolean {
    return this.isOpen && this.line.silentSeconds < SILENT_SECONDS;
  }

  /** Returns false, having done nothing, unless a session is open. */
  tell(note: Note | string): boolean {
    if (this.isOpen) this.notes.push(typeof note === "string" ? note : JSON.stringify(note));
    return this.isOpen;
  }

  /** Follows what has become of the line, and applies the frames that are due. */
  receive(): void {
    const { line, host } = this;
    if (this.endings !== line.endings) this.close();
    if (line.isOpen && this.feed === undefined) {
      this.feed = host.openFeed(this.zone, this.transport(true));
      this.intake = host.openIntake(this.zone, this.transport(false));
      host.opened(this);
    }
    if (line.arrived.length === 0) return;
    try {
      const dueTick = this.cadence.dueTick(host.server.tick, line.arrived.map(tickOf));
      while (line.arrived.length > 0 && tickOf(line.arrived[0]) <= dueTick)
        this.apply(line.arrived.shift() as Uint8Array);
    } catch (error) {
      host.server.errors.report(error, "a neighbouring zone's message");
      line.restart();
    }
  }

  flush(): void {
    const { server } = this.host;
    if (this.isOpen) {
      this.feed?.flush(1000 * server.time, (note) => this.tell(note));
      this.intake?.link.flush(1000 * server.time);
      if (this.packets.length + this.notes.length > 0) this.line.send(this.takeFrame(server.tick));
    }
    this.line.flush(1 / server.settings.tickRate);
  }

  private close(): void {
    this.endings = this.line.endings;
    this.packets.length = this.notes.length = 0;
    this.cadence = new Cadence();
    this.isLeaving = this.isHolding = false;
    const { feed, intake } = this;
    this.feed = this.intake = undefined;
    if (feed === undefined) return;
    feed.close();
    intake?.close();
    this.host.closed(this, this.line.hasTimedOut);
  }

  private transport(isOfFeed: boolean): Transport {
    const { line, packets } = this;
    return {
      ordered: true,
      get bufferedBytes() {
        return line.backlogBytes;
      },
      send: (packet) => void packets.push([isOfFeed, packet.slice()]),
      close() {},
    };
  }

  private takeFrame(tick: number): Uint8Array {
    writer.rewind(0);
    writer.writeFloat64(tick);
    for (const [isOfFeed, bytes] of this.packets) {
      writer.writeFlag(true);
      writer.writeFlag(isOfFeed);
      writer.writeBytes(bytes);
    }
    writer.writeFlag(false);
    if (this.notes.length > 0) writer.writeBytes(encoder.encode(`[${this.notes.join()}]`));
    else writer.writeBytes(NO_BYTES);
    this.packets.length = this.notes.length = 0;
    return writer.view();
  }

  private apply(frame: Uint8Array): void {
    const [feed, intake] = [this.feed as Feed, this.intake as Intake];
    const nowMs = 1000 * this.host.server.time;
    reader.load(frame).readFloat64();
    while (reader.readFlag()) (reader.readFlag() ? intake.link : feed).receive(reader.readBytes(), nowMs);
    const failure = feed.failure ?? intake.link.closeReason;
    if (failure !== undefined) throw failure;
    const text = reader.readBytes();
    const notes: Note[] = text.length > 0 ? JSON.parse(decoder.decode(text)) : [];
    const others = notes.filter((note) => {
      if (note.kind === "description") intake.describe(note);
      if (note.kind !== "names") return note.kind !== "description";
      if (note.isAll) intake.names.clear();
      for (const [id, name] of note.names) intake.names.set(id, name);
      return false;
    });
    intake.applyChanges();
    this.host.entitiesApplied();
    for (const note of others) this.host.handle(note, this);
    intake.applyLeaves();
  }
}

function tickOf(frame: Uint8Array): number {
  const tick = reader.load(frame).readFloat64();
  if (!Number.isSafeInteger(tick)) throw new MalformedError("a frame has no tick");
  return tick;
}
