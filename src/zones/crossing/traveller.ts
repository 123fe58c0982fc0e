import type { Client } from "../../client/client.ts";
import type { ClientExtension, Standby } from "../../client/extension.ts";
import { BitReader } from "../../core/bit-stream.ts";
import { CloseReason } from "../../link/goodbye.ts";
import type { Endpoint, Transport } from "../../link/transport.ts";
import { FIRST_COMMAND, readPayload } from "../../protocol/messages.ts";
import type { MessageType } from "../../schema/message-type.ts";
import { CommandLog } from "./command-log.ts";
import { graft } from "./graft.ts";
import { Departed, Invited, Withdrawn } from "./messages.ts";
import { StandbySession } from "./standby-session.ts";

/** Four zones can meet at a corner. */
const MAX_STANDBYS = 3;
/** How long a complete standby waits for the last of the old server's events. */
const FAREWELL_MS = 1000;
/** How long a client that has departed waits for the next server, before it joins afresh. */
const LIMBO_MS = 10_000;
/** How long the next server has to send the sections of mirrored sets that the last one had sent. */
const FORMER_SECTIONS_MS = 5000;

const reader = new BitReader();

/** One connection that is opened ahead of time. */
interface Line {
  session?: StandbySession;
  /** Makes it the one that the client resumes. */
  adopt?: () => void;
  hangUp?: () => void;
  completeAtMs?: number;
}

/** Takes a client from one zone's server to the next, with its mirror, its prediction and its unhandled commands. */
export class Traveller implements ClientExtension {
  private readonly lines = new Map<string, Line>();
  private log = new CommandLog();
  private departedAtMs = Infinity;
  private switchedAtMs = Infinity;
  private readonly client: Client;

  constructor(client: Client) {
    this.client = client;
    client.onEvent(Invited, ({ key, url, ticket }) => this.dial(key, url, ticket));
    client.onEvent(Withdrawn, ({ key }) => this.hangUp(key));
    client.onEvent(Departed, () => {
      this.departedAtMs = client.host.now();
      client.host.wake();
    });
    client.onUpdate((nowMs) => this.update(nowMs));
    client.onDisconnect(() => this.reset());
    client.onReset(() => this.reset());
  }

  posted(type: MessageType, message: Uint8Array): void {
    if (type.reliable) this.log.add(message);
    // The next server then has the input for its very first tick.
    else if (type.isRepeatable)
      for (const { session } of this.lines.values()) if (session?.isNear) session.link.send(message, false);
  }

  private dial(key: string, url: string, ticket: string): void {
    this.hangUp(key);
    if (this.lines.size >= MAX_STANDBYS) this.hangUp(this.lines.keys().next().value as string);
    const line: Line = {};
    this.lines.set(key, line);
    line.hangUp = this.client.host.dialAhead?.(url, ticket, this.standby(key, line));
  }

  private standby(key: string, line: Line): Standby {
    const { client } = this;
    const isMain = (): boolean => client.lifecycle.session === line.session;
    const disconnect = (reason: CloseReason): void => {
      if (isMain()) client.disconnect(reason);
      else if (this.lines.get(key) === line) this.hangUp(key);
    };
    return {
      disconnect,
      open(transport: Transport, adopt: () => void): Endpoint {
        const session = new StandbySession(client.game, transport, client, client.lifecycle.settings);
        Object.assign(line, { session, adopt });
        client.recorder?.tap(client, session);
        client.host.wake();
        return {
          disconnect,
          receive(packet, nowMs) {
            if (isMain()) return client.receive(packet, nowMs);
            session.link.receive(packet, nowMs);
            client.host.wake();
          },
        };
      },
      addDatagrams: (transport) => client.addDatagrams(transport, line.session),
    };
  }

  private update(nowMs: number): void {
    for (const [key, line] of this.lines) {
      const { session } = line;
      if (session === undefined) continue;
      session.flush(nowMs);
      if (session.link.isDetached) this.hangUp(key);
      else if (session.isComplete && this.hasSaidAll(line, nowMs)) this.switchTo(key, line, session, nowMs);
    }
    if (nowMs - this.departedAtMs > LIMBO_MS) this.giveUp("The next zone did not answer");
    if (nowMs - this.switchedAtMs > FORMER_SECTIONS_MS) {
      this.switchedAtMs = Infinity;
      this.client.streams?.dropFormerSections();
    }
  }

  /** Whether nothing more will come from the old server. */
  private hasSaidAll(line: Line, nowMs: number): boolean {
    line.completeAtMs ??= nowMs;
    return this.departedAtMs <= nowMs || this.client.away || nowMs - line.completeAtMs > FAREWELL_MS;
  }

  private switchTo(key: string, line: Line, session: StandbySession, nowMs: number): void {
    const { client } = this;
    const { mirror, streams } = client;
    const { clock, epoch } = client.lifecycle.session;
    if (clock === undefined || !this.log.reachesBackTo(session.handled as number)) {
      this.giveUp("Too many commands were sent while crossing");
      return;
    }
    // References are read with the old ids, and written again with the new.
    let unhandled = this.log.takeAfter(session.handled as number).map((message) => {
      const { type, stored } = readPayload(
        reader,
        client.game.commands,
        reader.load(message).readSmall() - FIRST_COMMAND,
      );
      return { type, payload: type.payload.expose(stored as never, mirror) };
    });
    this.lines.delete(key);
    this.hangUpAll();
    this.switchedAtMs = nowMs;

    const idNow = graft(mirror, session.hidden, { tick: client.shownTime * clock.tickRate - epoch, clock });
    // Zones count the same ticks, so the clock carries on without a jump.
    session.clock = clock;
    clock.forgetArrivals();
    line.adopt?.();
    client.lifecycle.moveTo(session);
    session.streams = streams?.open(session.link, true);
    session.takeOver(mirror, nowMs);
    client.crossHooks.call({
      idNow,
      revise(command, revise) {
        const revised = client.game.typeOf(command, "command");
        unhandled = unhandled.flatMap(({ type, payload }) => {
          const next = type === revised ? revise(payload as never) : payload;
          return next === undefined ? [] : [{ type, payload: next }];
        });
      },
    });
    for (const { type, payload } of unhandled) client.post(type, payload);
    client.announce();
  }

  /** The client then joins afresh, wherever its player has ended up. */
  private giveUp(message: string): void {
    this.hangUpAll();
    this.client.lifecycle.session.link.close(new CloseReason("restart", message));
  }

  private hangUp(key: string): void {
    const line = this.lines.get(key);
    this.lines.delete(key);
    line?.session?.link.close(new CloseReason("left", "The client left"));
    line?.hangUp?.();
  }

  private hangUpAll(): void {
    this.departedAtMs = Infinity;
    for (const key of [...this.lines.keys()]) this.hangUp(key);
  }

  private reset(): void {
    this.hangUpAll();
    this.log = new CommandLog();
  }
}
