import { Random } from "../core/random.ts";
import { type Conditions, checkedConditions } from "../testing/channel.ts";
import type { Bus } from "./bus.ts";

/** How the bus between zones behaves. The default is a perfect one. */
export type BusConditions = Omit<Conditions, "bytesPerSecond">;

const HELD_BACK_MS = 150;

interface Parcel {
  readonly dueMs: number;
  readonly message: Uint8Array;
}

interface Mailbox {
  readonly receivers: Set<(message: Uint8Array) => void>;
  waiting: Parcel[];
}

/** A seeded bus, on which time passes only when it is told to. */
export class SimulatedBus {
  /** By sender. */
  readonly bytesSent = new Map<string, number>();
  private conditions: Required<Conditions>;
  private nowMs = 0;
  private readonly mailboxes = new Map<string, Mailbox>();
  /** Ways that lose everything, as "from to". Either can be "*". */
  private readonly cuts = new Set<string>();
  private readonly random: Random;

  constructor(seed: number, conditions: BusConditions) {
    this.random = new Random(seed);
    this.conditions = checkedConditions(conditions);
  }

  /** One zone's end of it. */
  connect(zone: string): Bus {
    return {
      send: (to, message) => this.send(zone, to, message),
      listen: (receive) => {
        const { receivers } = this.mailboxOf(zone);
        receivers.add(receive);
        return () => void receivers.delete(receive);
      },
    };
  }

  setConditions(conditions: BusConditions): void {
    this.conditions = checkedConditions({ ...this.conditions, ...conditions });
  }

  cut(from: string, to: string): void {
    this.cuts.add(`${from} ${to}`);
  }

  mend(): void {
    this.cuts.clear();
  }

  /** Delivers what was sent before this call and is due by `nowMs`. */
  advanceTo(nowMs: number): void {
    this.nowMs = nowMs;
    for (const mailbox of this.mailboxes.values()) {
      const due = mailbox.waiting.filter(({ dueMs }) => dueMs <= nowMs).sort((a, b) => a.dueMs - b.dueMs);
      mailbox.waiting = mailbox.waiting.filter(({ dueMs }) => dueMs > nowMs);
      for (const { message } of due) for (const receive of mailbox.receivers) receive(message);
    }
  }

  private send(from: string, to: string, message: Uint8Array): void {
    const { random, conditions, cuts } = this;
    this.bytesSent.set(from, (this.bytesSent.get(from) ?? 0) + message.length);
    const isCut = cuts.size > 0 && [`${from} ${to}`, `${from} *`, `* ${to}`].some((way) => cuts.has(way));
    if (isCut || random.chance(conditions.loss)) return;
    for (let copies = random.chance(conditions.duplication) ? 2 : 1; copies > 0; copies--) {
      const heldMs = random.chance(conditions.reordering) ? random.between(0, HELD_BACK_MS) : 0;
      const delayMs = conditions.roundTripMs / 2 + random.between(0, conditions.jitterMs) + heldMs;
      this.mailboxOf(to).waiting.push({ dueMs: this.nowMs + delayMs, message });
    }
  }

  private mailboxOf(zone: string): Mailbox {
    const mailbox = this.mailboxes.get(zone) ?? { receivers: new Set(), waiting: [] };
    this.mailboxes.set(zone, mailbox);
    return mailbox;
  }
}
