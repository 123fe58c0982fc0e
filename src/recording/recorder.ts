import type { Client, SessionTap } from "../client/client.ts";
import type { Session } from "../client/session.ts";
import { BitReader, BitWriter } from "../core/bit-stream.ts";
import { setting } from "../core/errors.ts";
import { REPLY, STREAM, WELCOME } from "../protocol/messages.ts";
import { CREDIT } from "../streams/wire.ts";
import { crossingKindsOf } from "../zones/crossing/messages.ts";
import { FileWriter, FURTHER_MESSAGE, MAX_FILE_BYTES, MESSAGE, SESSION, STATE } from "./file.ts";

export interface RecorderOptions {
  /** Recording stops at this size, and play goes on (default 32 MiB, at most 128 MiB). */
  readonly maxBytes?: number;
}

const NOTHING = new Uint8Array();
const body = new BitWriter();
const head = new BitReader();

/** What a session got before it became the client's, as when it was opened ahead of a crossing. */
interface Early {
  readonly entries: [kind: number, bytes: Uint8Array][];
  bytes: number;
  /** The link's count of bytes at the last entry, which tells one packet from the next. */
  packetEnd: number;
}

/**
 * Keeps what one client receives, from when it connects. It hears only what the link has accepted, so loss, repeats,
 * changes of transport and the greeting with its tokens are not in it.
 */
export class Recorder implements SessionTap {
  private client: Client | undefined = undefined;
  private session: Session | undefined = undefined;
  private file: FileWriter | undefined = undefined;
  private hasWelcome = false;
  private hasFilled = false;
  private isStopped = false;
  private readonly maxBytes: number;

  /** @internal */
  constructor({ maxBytes }: RecorderOptions) {
    this.maxBytes = setting("maxBytes", maxBytes, 32 * 1024 * 1024, 1024, MAX_FILE_BYTES);
  }

  /** Whether it has stopped at `maxBytes`. */
  get isFull(): boolean {
    return this.hasFilled;
  }

  /** The size of the recording so far. */
  get byteLength(): number {
    return this.file?.byteLength ?? 0;
  }

  /** A whole recording of everything so far, for a file or `openPlayback`. Recording goes on. */
  save(): Uint8Array<ArrayBuffer> {
    if (this.file !== undefined && this.hasWelcome) return this.file.copy();
    const why = this.isFull ? `joining took more than maxBytes, ${this.maxBytes}` : "its client has not connected";
    throw new Error(`The recorder has nothing to save, as ${why}`);
  }

  /** Records no more. What it has can still be saved. */
  stop(): void {
    this.isStopped = true;
  }

  /** @internal */
  tap(client: Client, session: Session): void {
    if (client !== this.client) this.adopt(client);
    const ofZones = crossingKindsOf(client.game);
    const early: Early = { entries: [], bytes: 0, packetEnd: 0 };
    const add = (kind: number, nowMs: number, bytes: Uint8Array): void => {
      const isFurther = kind === MESSAGE && session.link.bytesReceived === early.packetEnd;
      early.packetEnd = session.link.bytesReceived;
      if (session !== client.lifecycle.session) this.keep(early, isFurther ? FURTHER_MESSAGE : kind, bytes);
      else this.add(session, early, isFurther ? FURTHER_MESSAGE : kind, nowMs, bytes);
    };
    session.link.owner = {
      readBody: (reader, nowMs) => {
        const start = reader.position;
        if (!session.readBody(reader, nowMs)) return false;
        if (!this.isStopped) add(STATE, nowMs, bitsSince(reader, start));
        return true;
      },
      readMessage: (message, nowMs) => {
        session.readMessage(message, nowMs);
        if (this.isStopped) return;
        const kind = head.load(message).readSmall();
        // Answers to requests and uploads mean nothing to a client that did not send those.
        if (kind === REPLY || (kind === STREAM && head.read(3) >= CREDIT)) return;
        if (!ofZones.includes(kind)) add(MESSAGE, nowMs, message);
        this.hasWelcome ||= kind === WELCOME && !this.isFull;
      },
    };
  }

  /** It may be given to `connect` again after an attempt that failed. */
  private adopt(client: Client): void {
    if (this.client !== undefined && (this.hasWelcome || this.client.closeReason === undefined))
      throw new TypeError("recorder: it belongs to another client. Make one for each");
    this.client = client;
    this.file = new FileWriter(client.game);
  }

  private keep(early: Early, kind: number, bytes: Uint8Array): void {
    early.bytes += bytes.length;
    if (early.bytes <= this.maxBytes) early.entries.push([kind, bytes.slice()]);
  }

  /** A crossing into another zone is recorded as joining afresh, with all that the new server had sent by then. */
  private add(session: Session, early: Early, kind: number, nowMs: number, bytes: Uint8Array): void {
    if (session !== this.session) {
      this.session = session;
      if (early.bytes > this.maxBytes) this.hasFilled = this.isStopped = true;
      this.write(SESSION, nowMs, NOTHING);
      for (const [earlyKind, earlyBytes] of early.entries.splice(0)) this.write(earlyKind, nowMs, earlyBytes);
    }
    this.write(kind, nowMs, bytes);
  }

  private write(kind: number, nowMs: number, bytes: Uint8Array): void {
    if (this.isStopped) return;
    const file = this.file as FileWriter;
    if (file.lengthWith(bytes) > this.maxBytes) this.hasFilled = this.isStopped = true;
    else file.add(kind, nowMs, bytes);
  }
}

/** A body has no length of its own, so its end is known only once it has been read. */
function bitsSince(reader: BitReader, start: number): Uint8Array {
  const end = reader.position;
  body.rewind(0);
  for (reader.position = start; reader.position < end; ) {
    const count = Math.min(32, end - reader.position);
    body.write(reader.read(count), count);
  }
  return body.view();
}

/** Makes a recorder, to give to `connect` or `connectLocal` as `recorder`. */
export function createRecorder(options: RecorderOptions = {}): Recorder {
  return new Recorder(options);
}
