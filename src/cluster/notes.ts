import { type Bus, MAX_BUS_MESSAGE_BYTES } from "../borders/bus.ts";
import type { ZoneMap } from "../borders/zone-map.ts";
import type { Unsubscribe } from "../core/hooks.ts";
import type { Crossings, Invitation } from "../zones/crossing/crossings.ts";

export type VisitorState = ReturnType<Crossings["stateOf"]> | "full";

/** What zones tell each other about handoffs. Each note is repeated while it matters, so any can be lost. */
export interface NoteKinds {
  /** Expect this player's client. `player` is the same in all of one player's invitations, and `isDue` says that it waits to cross. */
  invite: { readonly key: string; readonly invitation: Invitation; readonly player: string; readonly isDue: boolean };
  answer: { readonly key: string; readonly state: VisitorState };
  /** This parcel for you has been committed. Unless it is large, it comes along and need not be read. */
  nudge: { readonly id: string; readonly data?: string };
  /** Hand me this entity, for a transfer that began at this tick. */
  borrow: { readonly name: string; readonly sinceTick: number };
}

const BORDERS = 0;
const NOTES = 1;
/** A character takes up to three bytes. */
const MAX_CHARACTERS = MAX_BUS_MESSAGE_BYTES / 4;

const decoder = new TextDecoder();

function prefixed(channel: number, bytes: Uint8Array): Uint8Array {
  return Buffer.concat([Uint8Array.of(channel), bytes]);
}

/** Shares one bus between notes and the borders' own messages. */
export class Notes {
  readonly borders: Bus;
  readonly stop: Unsubscribe;
  private readonly handlers = new Map<string, (note: never, from: string) => void>();
  /** By zone: those that have yet to go, as JSON with commas between. */
  private readonly unsent = new Map<string, string>();
  private readonly bus: Bus;
  private readonly zone: string;
  private readonly map: ZoneMap;

  constructor(bus: Bus, map: ZoneMap, zone: string, report: (error: unknown) => void) {
    const receivers = new Set<(bytes: Uint8Array) => void>();
    this.bus = bus;
    this.zone = zone;
    this.map = map;
    this.borders = {
      send: (to, bytes) => bus.send(to, prefixed(BORDERS, bytes)),
      listen(receive) {
        receivers.add(receive);
        return () => void receivers.delete(receive);
      },
    };
    this.stop = bus.listen((bytes) => {
      try {
        if (bytes[0] === BORDERS) for (const receive of receivers) receive(bytes.subarray(1));
        else this.read(bytes.subarray(1));
      } catch (error) {
        report(error);
      }
    });
  }

  /** It goes with the next `flush`, since each write to the bus costs more than the notes in it. */
  send<Kind extends keyof NoteKinds>(to: string, kind: Kind, note: NoteKinds[Kind]): void {
    const text = JSON.stringify([kind, note]);
    if ((this.unsent.get(to)?.length ?? 0) + text.length > MAX_CHARACTERS) this.flush();
    this.unsent.set(to, `${this.unsent.get(to) ?? JSON.stringify(this.zone)},${text}`);
  }

  flush(): void {
    for (const [to, text] of this.unsent) this.bus.send(to, prefixed(NOTES, Buffer.from(`[${text}]`)));
    this.unsent.clear();
  }

  on<Kind extends keyof NoteKinds>(kind: Kind, handler: (note: NoteKinds[Kind], from: string) => void): void {
    this.handlers.set(kind, handler);
  }

  private read(bytes: Uint8Array): void {
    const [from, ...notes] = JSON.parse(decoder.decode(bytes));
    // It throws for a sender that is not on the map, which a handler would keep and trip over in a tick.
    this.map.indexOf(from);
    for (const [kind, note] of notes) this.handlers.get(kind)?.(note as never, from);
  }
}
