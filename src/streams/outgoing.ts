import { BitWriter } from "../core/bit-stream.ts";
import { MalformedError } from "../core/errors.ts";
import { guarded } from "../core/hooks.ts";
import type { Exchange } from "./exchange.ts";
import type { Source } from "./source.ts";
import { type SendOptions, StreamEnd, type StreamOutcome } from "./transfer.ts";
import {
  beginStep,
  CHUNK,
  CHUNK_BYTES,
  CHUNK_COST_BYTES,
  type Chunk,
  END,
  encodeOutcome,
  OPEN,
  paddingAfter,
  STREAM_WINDOW_BYTES,
  type StreamType,
} from "./wire.ts";

/** A source cannot be asked while packets are written, so it is read ahead: by this much, or twice what last went. */
const LEAST_AHEAD_BYTES = 16 * 1024;

const costOf = ({ bytes }: Chunk): number => bytes.length + CHUNK_COST_BYTES;

/** The sending end of a stream. */
export class Outgoing extends StreamEnd {
  readonly type: StreamType;
  readonly source: Source;
  /** Set once it has a place among its definition's `maxOpen`. */
  id: number | undefined = undefined;
  /** How much it has had of the lane, for taking turns. */
  sentBytes = 0;
  hasSentEnd = false;
  isClosedByReceiver = false;
  private hasSentOpen = false;
  private isDrained = false;
  private isReleased = false;
  private readonly draft = new BitWriter();
  private draftRecords = 0;
  private readonly ready: Chunk[] = [];
  private readyBytes = 0;
  private pulledBytes = 0;
  private sentBytesAtPull = 0;
  private aheadBytes = LEAST_AHEAD_BYTES;
  /** The cost and the count of each chunk that the receiver has yet to handle. */
  private readonly unhandled: [cost: number, count: number][] = [];
  private unhandledBytes = 0;
  private reported = 0;
  private readonly exchange: Exchange;
  private readonly options: SendOptions;
  private readonly abort = (): void => this.cancel();

  constructor(exchange: Exchange, type: StreamType, source: Source, options: SendOptions) {
    super();
    this.exchange = exchange;
    this.type = type;
    this.source = source;
    this.options = options;
    this.total = options.total;
    options.signal?.addEventListener("abort", this.abort);
  }

  get hasMessage(): boolean {
    if (this.id === undefined || this.hasSentEnd) return false;
    if (!this.hasSentOpen || this.outcome !== undefined) return true;
    return this.ready.length > 0 || this.draftRecords > 0 ? this.unhandledBytes < STREAM_WINDOW_BYTES : this.isDrained;
  }

  stop(outcome: StreamOutcome): void {
    if (this.outcome !== undefined) return;
    this.settle(outcome);
    this.options.signal?.removeEventListener("abort", this.abort);
    this.ready.length = 0;
    this.wake();
  }

  /** Has `work` called at the next chance. */
  wake(): void {
    this.exchange.router.wakeSender(this);
  }

  /** Runs the game's code: its source, and its handler of progress. */
  work(): void {
    const { report } = this.exchange.router;
    const { onProgress } = this.options;
    const label = `stream(${this.type.name})`;
    if (this.handled > this.reported && onProgress) guarded(report, label, onProgress, this);
    this.reported = this.handled;
    this.aheadBytes = Math.max(LEAST_AHEAD_BYTES, this.aheadBytes / 2, 2 * (this.sentBytes - this.sentBytesAtPull));
    this.sentBytesAtPull = this.sentBytes;
    this.fill();
    if (this.outcome === undefined || this.isReleased) return;
    this.isReleased = true;
    guarded(report, label, () => this.source.close());
  }

  /** The next message for the lane. Only call this if it `hasMessage`. */
  nextMessage(): Uint8Array {
    const id = this.id as number;
    if (!this.hasSentOpen) {
      this.hasSentOpen = true;
      const writer = beginStep(OPEN, id);
      writer.writeSmall(this.type.index);
      writer.writeFloat64(this.total ?? -1);
      return writer.view();
    }
    if (this.ready.length === 0 && this.outcome === undefined) this.cut();
    const chunk = this.ready.shift();
    if (chunk === undefined) {
      this.hasSentEnd = true;
      return encodeOutcome(END, id, this.outcome ?? "done");
    }
    const cost = costOf(chunk);
    this.readyBytes -= cost;
    this.sentBytes += cost;
    this.unhandledBytes += cost;
    this.unhandled.push([cost, chunk.records || chunk.bytes.length]);
    this.wake();
    const writer = beginStep(CHUNK, id);
    writer.writeSmall(chunk.records);
    writer.writeBytes(chunk.bytes);
    return writer.view();
  }

  credit(chunks: number): void {
    if (chunks > this.unhandled.length) throw new MalformedError("it has handled chunks that were never sent");
    for (const [cost, count] of this.unhandled.splice(0, chunks)) {
      this.unhandledBytes -= cost;
      if (this.outcome === undefined) this.handled += count;
    }
    this.wake();
  }

  closeByReceiver(outcome: StreamOutcome): void {
    if (outcome === "done" && !this.hasSentEnd) throw new MalformedError("it has finished a stream that has not ended");
    this.isClosedByReceiver = true;
    this.stop(outcome);
  }

  private readonly fill = (): void => {
    const { draft, type, exchange } = this;
    try {
      while (this.id !== undefined && this.outcome === undefined && !this.isDrained) {
        if (this.readyBytes >= this.aheadBytes) break;
        const start = draft.length;
        const pulled = this.source.pull(draft, this.fill);
        if (pulled === "later" || this.outcome !== undefined) break;
        if (pulled === "end") this.isDrained = true;
        else if (pulled !== "record") this.add({ records: 0, bytes: pulled });
        else {
          draft.write(0, paddingAfter(draft.length - start));
          this.draftRecords++;
          if (draft.length >= 8 * CHUNK_BYTES) this.cut();
        }
        if (this.pulledBytes + draft.length / 8 > type.definition.maxBytes)
          throw new RangeError(`${type.name}: it is over its maxBytes of ${type.definition.maxBytes}`);
      }
    } catch (error) {
      this.stop("failed");
      exchange.router.report(error, `stream(${type.name})`);
    }
    exchange.review(this);
  };

  private cut(): void {
    this.add({ records: this.draftRecords, bytes: this.draft.view().slice() });
    this.draft.rewind(0);
    this.draftRecords = 0;
  }

  private add(chunk: Chunk): void {
    if (chunk.bytes.length === 0) return;
    this.ready.push(chunk);
    this.readyBytes += costOf(chunk);
    this.pulledBytes += chunk.bytes.length;
  }
}
