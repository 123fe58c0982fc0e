import { setting } from "../core/errors.ts";
import type { ErrorHandler, Unsubscribe } from "../core/hooks.ts";
import type { BulkDefinition } from "../schema/definitions.ts";
import type { Game } from "../schema/game.ts";
import type { RecordOf, Sender } from "./definitions.ts";
import type { Incoming } from "./incoming.ts";
import type { Outgoing } from "./outgoing.ts";
import type { StreamOutcome, Transfer } from "./transfer.ts";
import type { StreamType } from "./wire.ts";

/** Handles the streams of one definition. For each it gets `start`, the records in order, and `end` exactly once. */
export interface StreamReceiver<Fields, T = Transfer> {
  start?(transfer: T): unknown;
  record?(record: RecordOf<Fields>, transfer: T): unknown;
  /** Given a whole blob, just before `end` is told that it is done. */
  readonly blob?: Fields extends "blob" ? (bytes: Uint8Array, transfer: T) => unknown : never;
  end?(outcome: StreamOutcome, transfer: T): unknown;
  /** Aborting cancels the streams that it is receiving, and removes it. */
  readonly signal?: AbortSignal;
}

export interface FrameBudget {
  /** Handle records only in `client.frame()`, and at most this many in each call. */
  readonly perFrame?: number;
}

export interface Receiver extends Omit<StreamReceiver<"blob", Incoming>, "record">, FrameBudget {
  record?(record: unknown, transfer: Incoming): unknown;
}

/** One side's receivers, and its streams that have work to do. Idle streams are in no list here, and cost nothing. */
export class Router {
  readonly types: readonly StreamType[];
  readonly side: Sender;
  readonly report: ErrorHandler;
  /** Called when there is something to send or to handle. */
  readonly onWork: () => void;
  /** By definition, as is `arrived`. */
  private readonly receivers: (readonly Receiver[])[];
  private readonly arrived: readonly Set<Incoming>[];
  private readonly started = new Set<Incoming>();
  private readonly senders = new Set<Outgoing>();
  private isDelivering = false;
  private readonly game: Game;

  constructor(game: Game, side: Sender, report: ErrorHandler, onWork: () => void) {
    this.game = game;
    this.types = game.streams as readonly StreamType[];
    this.side = side;
    this.report = report;
    this.onWork = onWork;
    this.receivers = this.types.map(() => []);
    this.arrived = this.types.map(() => new Set());
  }

  /** Whether all that is left waits for the other side, or for the game. */
  get isIdle(): boolean {
    return this.senders.size === 0 && this.arrived.every(({ size }, i) => size === 0 || this.allowance(i, false) === 0);
  }

  /** Throws unless the game lists the definition, as one that this side sends or as one that it does not. */
  typeOf(definition: BulkDefinition, kind: BulkDefinition["kind"], isSent: boolean): StreamType {
    const type = this.game.typeOf(definition, kind) as StreamType;
    const { from } = type.definition;
    if ((from === this.side) === isSent) return type;
    throw new TypeError(`${type.name}: only the ${from} sends it; see the "from" option of stream()`);
  }

  on({ index, name }: StreamType, given: Receiver): Unsubscribe {
    setting(`${name}: perFrame`, given.perFrame, 1, 1, Infinity);
    const remove = (isAborted: boolean): void => {
      given.signal?.removeEventListener("abort", abort);
      this.receivers[index] = this.receivers[index].filter((other) => other !== given);
      for (const stream of this.started) {
        if (stream.type.index !== index || !stream.receivers?.includes(given)) continue;
        if (!isAborted) stream.receivers = stream.receivers.filter((other) => other !== given);
        if (isAborted || stream.receivers.length === 0) stream.cancel();
      }
    };
    const abort = (): void => remove(true);
    if (!given.signal?.aborted) this.receivers[index] = [...this.receivers[index], given];
    given.signal?.addEventListener("abort", abort);
    this.onWork();
    return () => remove(false);
  }

  wakeSender(stream: Outgoing): void {
    if (this.senders.size === 0) this.onWork();
    this.senders.add(stream);
  }

  wakeReceiver(stream: Incoming): void {
    if (stream.outcome !== undefined) return;
    this.arrived[stream.type.index].add(stream);
    this.onWork();
  }

  /** The stream has nothing more to hand over for now. */
  rest(stream: Incoming): void {
    this.arrived[stream.type.index].delete(stream);
    if (stream.outcome !== undefined) this.started.delete(stream);
  }

  /** Ends the streams that are being handled and that pass `test`, without the records that they still hold. */
  stopWhere(test: (stream: Incoming) => boolean): void {
    for (const stream of this.started) if (test(stream)) stream.stop("disconnected");
  }

  /** Forgets the streams of closed links that no receiver has seen, but for the newest `keep` of each definition. */
  dropUnclaimed(keep: (type: StreamType) => number): void {
    for (const type of this.types) {
      const unclaimed = [...this.arrived[type.index]].filter(
        ({ receivers, exchange }) => receivers === undefined && exchange.isClosed,
      );
      for (const stream of unclaimed.reverse().slice(keep(type))) this.rest(stream);
    }
  }

  /** Runs the game's receivers. */
  deliver(isFrame: boolean): void {
    if (this.isDelivering) return;
    this.isDelivering = true;
    try {
      for (let index = 0; index < this.arrived.length; index++) {
        if (this.arrived[index].size > 0) this.deliverType(index, this.allowance(index, isFrame));
      }
    } finally {
      this.isDelivering = false;
    }
  }

  /** Runs the game's sources. */
  pull(): void {
    if (this.senders.size === 0) return;
    for (const stream of [...this.senders]) {
      this.senders.delete(stream);
      stream.work();
    }
  }

  private deliverType(index: number, allowance: number): void {
    let left = allowance;
    for (const stream of [...this.arrived[index]]) {
      if (stream.receivers === undefined && (left === 0 || this.receivers[index].length === 0)) continue;
      this.started.add(stream);
      const count = stream.deliver(this.receivers[index], left);
      left -= count;
      // One that has used up the frame goes to the back, so that the others get theirs. But one of an earlier connection
      // ends first, or its records would be taken for those of the stream that replaces it.
      if (count > 0 && !stream.exchange.isClosed && this.arrived[index].delete(stream)) this.arrived[index].add(stream);
    }
  }

  private allowance(index: number, isFrame: boolean): number {
    const receivers = this.receivers[index];
    if (receivers.length === 0) return 0;
    const least = Math.floor(Math.min(...receivers.map(({ perFrame = Infinity }) => perFrame)));
    return isFrame || least === Infinity ? least : 0;
  }
}
