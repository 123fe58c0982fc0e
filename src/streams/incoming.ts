import { BitReader } from "../core/bit-stream.ts";
import { ByteQueue } from "../core/byte-queue.ts";
import { MalformedError } from "../core/errors.ts";
import { CloseReason } from "../link/goodbye.ts";
import { NO_ENTITIES } from "../schema/field.ts";
import type { Exchange } from "./exchange.ts";
import type { Receiver } from "./router.ts";
import { readSetRecord } from "./set-records.ts";
import { StreamEnd, type StreamOutcome } from "./transfer.ts";
import {
  beginStep,
  CHUNK_COST_BYTES,
  type Chunk,
  CLOSED,
  CREDIT,
  encodeOutcome,
  paddingAfter,
  STREAM_WINDOW_BYTES,
  type StreamType,
} from "./wire.ts";

const reader = new BitReader();

/** The receiving end of a stream. Chunks wait as bytes, and are decoded when their turn comes. */
export class Incoming extends StreamEnd {
  readonly type: StreamType;
  readonly id: number;
  readonly exchange: Exchange;
  /** Those that were registered when it was first handled, and still are. */
  receivers: readonly Receiver[] | undefined = undefined;
  hasEndArrived = false;
  /** What the notice will say, once the records before it have been handled. */
  private ending: StreamOutcome | undefined = undefined;
  private isStopped = false;
  private readonly chunks: Chunk[] = [];
  private heldBytes = 0;
  private receivedBytes = 0;
  /** What is left of the first chunk, last record first. */
  private records: unknown[] = [];
  /** A blob so far. Its pieces are not kept as they came, since tiny ones would cost far more than their bytes. */
  private readonly gathered = new ByteQueue();

  constructor(exchange: Exchange, type: StreamType, id: number, total: number | undefined) {
    super();
    this.exchange = exchange;
    this.type = type;
    this.id = id;
    this.total = total;
  }

  get peer(): unknown {
    return this.exchange.peer;
  }

  add({ records, bytes }: Chunk): void {
    const { name, definition } = this.type;
    const isBlob = definition.kind === "stream" && definition.record === undefined;
    if (bytes.length === 0 || records > bytes.length || isBlob !== (records === 0))
      throw new MalformedError(`${name}: a chunk has the wrong number of records`);
    if (this.heldBytes >= STREAM_WINDOW_BYTES && !this.exchange.isRecorded)
      throw new MalformedError(`${name}: a chunk is beyond the window`);
    this.receivedBytes += bytes.length;
    if (this.receivedBytes > definition.maxBytes)
      throw new CloseReason("limit", `${name}: the stream is over its limit of ${definition.maxBytes} bytes`);
    if (this.isStopped) return;
    this.chunks.push({ records, bytes: bytes.slice() });
    this.heldBytes += bytes.length + CHUNK_COST_BYTES;
    this.exchange.router.wakeReceiver(this);
  }

  /** Nothing more will arrive. */
  end(outcome: StreamOutcome): void {
    this.ending ??= outcome;
    this.exchange.router.wakeReceiver(this);
  }

  stop(outcome: StreamOutcome): void {
    if (this.isStopped || this.outcome !== undefined) return;
    this.isStopped = true;
    this.chunks.length = 0;
    this.ending = undefined;
    this.end(outcome);
  }

  /** Hands up to `most` records to the receivers, and then the notice if it is due. Returns how many it handed over. */
  deliver(registered: readonly Receiver[], most: number): number {
    if (this.receivers === undefined) {
      this.receivers = registered;
      this.tell((receiver) => receiver.start?.(this));
    }
    let count = 0;
    let chunks = 0;
    while (count < most && this.chunks.length > 0) {
      const [chunk] = this.chunks;
      if (this.records.length === 0 && !this.decode(chunk)) break;
      const record = this.records.pop();
      count++;
      this.handled += chunk.records === 0 ? chunk.bytes.length : 1;
      if (chunk.records === 0 && this.receivers.some(({ blob }) => blob)) this.gathered.push(chunk.bytes);
      this.tell((receiver) => this.isStopped || receiver.record?.(record, this));
      if (this.records.length > 0) continue;
      this.chunks.shift();
      this.heldBytes -= chunk.bytes.length + CHUNK_COST_BYTES;
      chunks++;
    }
    if (chunks > 0) {
      const writer = beginStep(CREDIT, this.id);
      writer.writeSmall(chunks);
      this.exchange.answer(writer.view());
    }
    if (this.chunks.length > 0) return count;
    if (this.ending !== undefined) this.finish();
    this.exchange.router.rest(this);
    return count;
  }

  private finish(): void {
    const gathered = this.gathered.take(this.gathered.length);
    if (this.ending === "done" && this.receivers?.some(({ blob }) => blob)) {
      const whole = gathered.slice();
      this.tell((receiver) => this.isStopped || receiver.blob?.(whole, this));
    }
    const outcome = this.ending as StreamOutcome;
    this.settle(outcome);
    this.exchange.answer(encodeOutcome(CLOSED, this.id, outcome));
    this.exchange.forget(this);
    this.tell((receiver) => receiver.end?.(outcome, this));
  }

  private decode({ records, bytes }: Chunk): boolean {
    const { name, definition } = this.type;
    const field = definition.kind === "stream" ? definition.record : undefined;
    if (records === 0) {
      this.records = [bytes];
      return true;
    }
    try {
      reader.load(bytes);
      this.records = Array.from({ length: records }, () => {
        const start = reader.position;
        const record =
          definition.kind === "stream"
            ? field?.expose(field.read(reader), NO_ENTITIES)
            : readSetRecord(reader, definition);
        reader.read(paddingAfter(reader.position - start));
        return record;
      }).reverse();
      reader.expectEnd();
      return true;
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      this.exchange.link.close(new CloseReason("malformed", `Bad record: ${name}: ${error.message}`));
      this.stop("disconnected");
      return false;
    }
  }

  private tell(call: (receiver: Receiver) => unknown): void {
    for (const receiver of this.receivers ?? []) {
      try {
        const result = this.receivers?.includes(receiver) && call(receiver);
        if (result instanceof Promise) result.catch(this.fail);
      } catch (error) {
        this.fail(error);
      }
    }
  }

  private readonly fail = (error: unknown): void => {
    this.stop("failed");
    this.exchange.router.report(error, `onStream(${this.type.name})`);
  };
}
