import type { Client } from "../../client/client.ts";
import type { Mirror } from "../../client/mirror.ts";
import { Session, type SessionSettings } from "../../client/session.ts";
import { BitReader } from "../../core/bit-stream.ts";
import { CloseReason } from "../../link/goodbye.ts";
import { MAX_QUEUED_BYTES } from "../../link/link.ts";
import type { Transport } from "../../link/transport.ts";
import { DEFINITIONS, FIRST_EVENT, LARGE_ENTITY, readPayload, WELCOME } from "../../protocol/messages.ts";
import type { Game } from "../../schema/game.ts";
import { Arrived, Nearing } from "./messages.ts";
import { StandbyMirror } from "./standby-mirror.ts";

/** The next server's ticks may be this far behind those of the present one. */
const MAX_TICKS_BEHIND = 4096;

const reader = new BitReader();

/** A session with the next server. It fills a mirror that the game cannot see, and keeps messages for later. */
export class StandbySession extends Session {
  readonly hidden: StandbyMirror;
  /** From the server's word that the peer has arrived. */
  handled: number | undefined = undefined;
  /** Whether the server may have a use for input at any moment. */
  isNear = true;
  private kept: Uint8Array[] | undefined = [];
  private keptBytes = 0;
  private readonly arrivedKind: number;
  private readonly nearingKind: number;
  private readonly events: Game["events"];

  constructor(game: Game, transport: Transport, { mirror, inbox }: Client, settings: SessionSettings) {
    const hidden = new StandbyMirror(game);
    // Both mirrors then give a tick the same number.
    hidden.advance(mirror.tick - MAX_TICKS_BEHIND);
    super(game, transport, hidden, inbox, { ...settings, isLoading: false });
    this.hidden = hidden;
    this.events = game.events;
    this.arrivedKind = FIRST_EVENT + game.typeOf(Arrived, "event").index;
    this.nearingKind = FIRST_EVENT + game.typeOf(Nearing, "event").index;
  }

  /** Whether the peer has arrived, and the mirror has all that it should. */
  get isComplete(): boolean {
    return this.handled !== undefined && this.clock !== undefined;
  }

  override readMessage(message: Uint8Array, nowMs: number): void {
    const kind = reader.load(message).readSmall();
    if (this.kept === undefined || kind === WELCOME || kind === LARGE_ENTITY || kind === DEFINITIONS) {
      super.readMessage(message, nowMs);
    } else if (kind === this.arrivedKind) {
      this.handled = (readPayload(reader, this.events, kind - FIRST_EVENT).stored as { handled: number }).handled;
      this.isNear = true;
    } else if (kind === this.nearingKind) {
      this.isNear = (readPayload(reader, this.events, kind - FIRST_EVENT).stored as { isNear: boolean }).isNear;
    } else {
      this.kept.push(message.slice());
      this.keptBytes += message.length;
      if (this.keptBytes > MAX_QUEUED_BYTES) throw new CloseReason("limit", "The next zone sent too much too early");
    }
  }

  /** Becomes an ordinary session on the game's own mirror. */
  takeOver(mirror: Mirror, nowMs: number): void {
    const kept = this.kept ?? [];
    this.kept = undefined;
    this.state.mirror = mirror;
    for (const message of kept) this.readMessage(message, nowMs);
  }
}
