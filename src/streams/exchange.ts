import type { BitReader } from "../core/bit-stream.ts";
import { MalformedError, setting } from "../core/errors.ts";
import { CloseReason } from "../link/goodbye.ts";
import { type Link, MAX_QUEUED_BYTES } from "../link/link.ts";
import { BULK_LANE, GAMEPLAY_LANE } from "../link/messages.ts";
import type { StreamDefinition } from "./definitions.ts";
import { Incoming } from "./incoming.ts";
import { Outgoing } from "./outgoing.ts";
import type { Router } from "./router.ts";
import { IteratorSource, type Source } from "./source.ts";
import type { SendOptions, Transfer } from "./transfer.ts";
import { CHUNK, CLOSED, CREDIT, END, OPEN, REPAIR, readOutcome, type StreamType } from "./wire.ts";

/** Streams leave the rest of the reliable window to gameplay. */
const MOST_UNACKNOWLEDGED_BYTES = MAX_QUEUED_BYTES / 4;
/** This much of a new stream goes ahead of older ones, so that a small one is not slowed by a large one. */
const HEAD_START_BYTES = 32 * 1024;
/** One turn in this many is taken in order regardless, so that a run of new streams cannot stop an old one. */
const TURNS_PER_ROUND = 8;
const MOST_WAITING_STREAMS = 1024;

/** The streams of one link, in both directions. Nothing here runs a game's code. */
export class Exchange {
  /** A link that was lost, and then given up for a new one, has no reason for closing of its own. */
  isClosed = false;
  readonly router: Router;
  readonly link: Link;
  readonly peer: unknown;
  /** In a recording the sender cannot be answered, so nothing makes it wait for this receiver. */
  isRecorded = false;
  readonly incoming = new Map<number, Incoming>();
  readonly outgoing = new Map<number, Outgoing>();
  /** Those that have no place yet, oldest first. */
  private readonly waiting = new Set<Outgoing>();
  /** Those with a message for the lane, in the order of their turns. */
  private readonly due = new Set<Outgoing>();
  private nextId = 0;
  private turns = 0;
  /** Where in the lane the last message of a stream ends. */
  private pushedUntil = 0;

  constructor(router: Router, link: Link, peer: unknown) {
    this.router = router;
    this.link = link;
    this.peer = peer;
  }

  get hasMessages(): boolean {
    return this.due.size > 0;
  }

  /** Starts a stream from a game's array, iterator or bytes. */
  send(definition: StreamDefinition, items: unknown, options: SendOptions = {}): Transfer {
    const type = this.router.typeOf(definition, "stream", true);
    const source = new IteratorSource(items, definition.record, type.name);
    const hasLength = definition.record ? Array.isArray(items) : items instanceof Uint8Array;
    const total = hasLength ? (items as unknown[]).length : options.total;
    setting(`${type.name}: total`, total, 0, 0, Number.MAX_SAFE_INTEGER);
    if (this.waiting.size >= MOST_WAITING_STREAMS)
      throw new RangeError(`${type.name}: not sent, as ${MOST_WAITING_STREAMS} streams are already waiting to open`);
    return this.start(type, source, { ...options, total });
  }

  start(type: StreamType, source: Source, options: SendOptions): Outgoing {
    const stream = new Outgoing(this, type, source, options);
    if (this.link.closeReason !== undefined) stream.stop("disconnected");
    else if (options.signal?.aborted) stream.cancel();
    else if (hasPlace(this.outgoing, type)) this.open(stream);
    else this.waiting.add(stream);
    return stream;
  }

  /** Takes note of what has become of an outgoing stream. */
  review(stream: Outgoing): void {
    if (stream.outcome !== undefined) this.waiting.delete(stream);
    if (!stream.hasMessage || this.link.closeReason !== undefined) {
      this.due.delete(stream);
    } else if (!this.due.has(stream)) {
      this.due.add(stream);
      this.link.lane(BULK_LANE).isWanted = true;
      this.router.onWork();
    }
    if (!stream.hasSentEnd || !stream.isClosedByReceiver || !this.outgoing.delete(stream.id as number)) return;
    const next = [...this.waiting].find(({ type, outcome }) => type === stream.type && outcome === undefined);
    if (next !== undefined) this.open(next);
  }

  /** Puts messages on the bulk lane until it has `bytes` to send. It keeps one in line even behind large entities. */
  feed(bytes: number): void {
    const bulk = this.link.lane(BULK_LANE);
    const gameplay = this.link.lane(GAMEPLAY_LANE);
    while (this.due.size > 0 && bulk.queuedBytes + gameplay.queuedBytes < MOST_UNACKNOWLEDGED_BYTES) {
      if (bulk.unsentBytes >= bytes && bulk.sentBytes < this.pushedUntil) return;
      const stream = this.nextInTurn();
      this.due.delete(stream);
      if (stream.hasMessage) this.pushedUntil = bulk.push(stream.nextMessage());
      this.review(stream);
    }
  }

  /** Sends a receiver's message. */
  answer(message: Uint8Array): void {
    if (this.link.closeReason !== undefined || this.isRecorded) return;
    if (this.link.send(message, true)) this.router.onWork();
    else this.link.close(new CloseReason("limit", `Over ${MAX_QUEUED_BYTES} bytes of messages were waiting`));
  }

  /** Frees an incoming stream's place, if both ends have finished with it. */
  forget(stream: Incoming): void {
    if (stream.hasEndArrived && stream.outcome !== undefined) this.incoming.delete(stream.id);
  }

  read(reader: BitReader): void {
    const step = reader.read(3);
    const id = reader.readSized();
    if (step === OPEN) this.readOpen(reader, id);
    else if (step === CHUNK || step === END) this.readFromSender(reader, step, this.incoming.get(id));
    else this.readFromReceiver(reader, step, this.outgoing.get(id));
    reader.expectEnd();
  }

  /** The link has closed. What has arrived can still be handled. */
  close(): void {
    this.isClosed = true;
    for (const stream of [...this.outgoing.values(), ...this.waiting]) stream.stop("disconnected");
    for (const stream of this.incoming.values()) stream.end("disconnected");
    for (const streams of [this.outgoing, this.waiting, this.due, this.incoming]) streams.clear();
  }

  private open(stream: Outgoing): void {
    stream.id = this.nextId;
    this.nextId = (this.nextId + 1) | 0;
    this.waiting.delete(stream);
    this.outgoing.set(stream.id, stream);
    stream.wake();
  }

  private nextInTurn(): Outgoing {
    if (++this.turns % TURNS_PER_ROUND !== 0)
      for (const stream of this.due) if (stream.sentBytes < HEAD_START_BYTES) return stream;
    const [first] = this.due;
    return first;
  }

  private readOpen(reader: BitReader, id: number): void {
    const type = this.router.types[reader.readSmall()];
    const total = reader.readFloat64();
    if (type === undefined || type.definition.from === this.router.side || this.incoming.has(id))
      throw new MalformedError("it opens a stream that it may not send");
    if (!(total >= -1 && total <= Number.MAX_SAFE_INTEGER))
      throw new MalformedError("a stream's total is out of range");
    if (!this.isRecorded && !hasPlace(this.incoming, type))
      throw new CloseReason("limit", `${type.name}: over ${type.definition.maxOpen} streams were open at once`);
    const stream = new Incoming(this, type, id, total < 0 ? undefined : total);
    this.incoming.set(id, stream);
    this.router.wakeReceiver(stream);
  }

  private readFromSender(reader: BitReader, step: number, stream: Incoming | undefined): void {
    if (stream === undefined || stream.hasEndArrived) throw new MalformedError("it adds to a stream that is not open");
    if (step === CHUNK) {
      stream.add({ records: reader.readSmall() >>> 0, bytes: reader.readBytes() });
      return;
    }
    stream.hasEndArrived = true;
    stream.end(readOutcome(reader));
    this.forget(stream);
  }

  private readFromReceiver(reader: BitReader, step: number, stream: Outgoing | undefined): void {
    if (stream === undefined || stream.isClosedByReceiver)
      throw new MalformedError("it answers a stream that is not open");
    if (step === CREDIT) stream.credit(reader.readSmall() >>> 0);
    else if (step === CLOSED) stream.closeByReceiver(readOutcome(reader));
    else if (step === REPAIR && stream.source.repair) stream.source.repair(reader.readSized() >>> 0);
    else throw new MalformedError("a stream's message is of an unknown kind");
    this.review(stream);
  }
}

function hasPlace(streams: ReadonlyMap<number, { readonly type: StreamType }>, type: StreamType): boolean {
  let open = 0;
  for (const stream of streams.values()) if (stream.type === type) open++;
  return open < type.definition.maxOpen;
}
