import { setting } from "../core/errors.ts";
import { type ErrorHandler, guarded, Hooks, type Unsubscribe } from "../core/hooks.ts";
import { type CloseCode, CloseReason } from "../link/goodbye.ts";
import { GAMEPLAY_LANE } from "../link/messages.ts";
import type { Transport } from "../link/transport.ts";
import { encodeReady } from "../protocol/messages.ts";
import type { Standby } from "./extension.ts";
import type { Session, SessionSettings } from "./session.ts";

export interface LifecycleOptions {
  /** The connection counts as lost if the server acknowledges nothing for this long (default 15). */
  readonly timeoutSeconds?: number;
  /** How long to keep trying after losing the connection; 0 closes the client at once (default 120). */
  readonly reconnectSeconds?: number;
  /** `false` holds back all but the singletons, the view target and what the client owns, until `client.ready()`. */
  readonly ready?: boolean;
}

/** What a client needs from the program around it. */
export interface ClientHost {
  /** Milliseconds on a clock that never goes back. */
  now(): number;
  /** The client has something to send: call its `update` soon, but not from inside this call. */
  wake(): void;
  /** @internal Asks for a new transport. Answer later, with the lifecycle's `resume`, `join` or `refuse`. */
  readonly redial?: (failures: number) => void;
  /** @internal Opens a connection to another zone. Returns a function that closes it. */
  readonly dialAhead?: (url: string, ticket: string, standby: Standby) => () => void;
}

/** `"resumed"` as the same peer with nothing missed, or `"rejoined"` as a new one. */
export type Comeback = "resumed" | "rejoined";

interface Absence {
  readonly reason: CloseReason;
  readonly sinceMs: number;
  readonly session: Session;
}

const RETRIED: readonly CloseCode[] = ["lost", "timeout", "restart"];
/** A server that has just started may be crowded, or not yet able to reach its database. */
const RETRIED_WHILE_AWAY: readonly CloseCode[] = [...RETRIED, "full", "error"];

/** Takes a client from connecting to closed, through any number of absences and sessions, and tells the game. */
export class Lifecycle {
  session: Session;
  readonly awayHooks: Hooks<[CloseReason]>;
  readonly backHooks: Hooks<[Comeback]>;
  readonly report: ErrorHandler;
  #stage: "connecting" | "present" | "away" | "closed" = "connecting";
  #finalReason: CloseReason | undefined = undefined;
  #absence: Absence | undefined;
  #redials = 0;
  #isRedialling = false;
  readonly settings: SessionSettings;
  readonly #reconnectMs: number;
  readonly #connectHooks: Hooks<[]>;
  readonly #disconnectHooks: Hooks<[CloseReason]>;
  readonly #open: (transport: Transport, settings: SessionSettings) => Session;
  readonly host: ClientHost;

  /** `open` starts a session on an empty mirror. */
  constructor(
    transport: Transport,
    open: (transport: Transport, settings: SessionSettings) => Session,
    host: ClientHost,
    options: LifecycleOptions,
    report: ErrorHandler,
  ) {
    this.#reconnectMs = 1000 * setting("reconnectSeconds", options.reconnectSeconds, 120, 0, Infinity);
    this.settings = {
      timeoutMs: 1000 * setting("timeoutSeconds", options.timeoutSeconds, 15, 1, 120),
      isResumable: host.redial !== undefined && this.#reconnectMs > 0,
      isLoading: options.ready === false,
    };
    this.#open = open;
    this.host = host;
    this.report = report;
    this.#connectHooks = new Hooks("onConnect", report);
    this.awayHooks = new Hooks("onAway", report);
    this.backHooks = new Hooks("onBack", report);
    this.#disconnectHooks = new Hooks("onDisconnect", report);
    this.session = open(transport, this.settings);
  }

  get isConnected(): boolean {
    return (this.#stage !== "connecting" || this.session.clock !== undefined) && this.closeReason === undefined;
  }

  get isAway(): boolean {
    return this.#stage === "away" && this.closeReason === undefined;
  }

  get canResume(): boolean {
    return this.isAway && this.session.link.closeReason === undefined;
  }

  get closeReason(): CloseReason | undefined {
    const interruption = this.#interruption;
    return this.#finalReason ?? (interruption === undefined || this.#retries(interruption) ? undefined : interruption);
  }

  get #interruption(): CloseReason | undefined {
    const { link } = this.session;
    return link.closeReason ?? link.lostReason;
  }

  onConnect(handler: () => unknown): Unsubscribe {
    if (this.#stage === "present" || this.#stage === "away") guarded(this.report, "onConnect", handler);
    return this.#connectHooks.add(handler);
  }

  onDisconnect(handler: (reason: CloseReason) => unknown): Unsubscribe {
    if (this.#stage === "closed") guarded(this.report, "onDisconnect", handler, this.closeReason as CloseReason);
    return this.#disconnectHooks.add(handler);
  }

  markReady(): void {
    if (!this.settings.isLoading) return;
    this.settings.isLoading = false;
    this.session.link.lane(GAMEPLAY_LANE).push(encodeReady());
    this.host.wake();
  }

  /** Carries the session on over a new transport. */
  resume(transport: Transport): void {
    this.#isRedialling = false;
    this.session.link.resume(transport);
    this.host.wake();
  }

  /** Starts afresh over a new transport. Commands that the last session had not delivered are dropped. */
  join(transport: Transport): void {
    this.#use(this.#open(transport, this.settings));
  }

  /** Carries on with another server, as the same peer. */
  moveTo(session: Session): void {
    this.session.link.close(new CloseReason("left", "The client has moved on"));
    this.#absence &&= { ...this.#absence, session };
    this.#use(session);
  }

  /** An attempt to get a transport has failed. */
  refuse(reason: CloseReason): void {
    this.#isRedialling = false;
    if (!this.#retries(reason)) this.#finalReason ??= reason;
    this.announce();
  }

  disconnect(reason: CloseReason): void {
    if (reason.code !== "lost") this.#finalReason = this.closeReason ?? reason;
    this.session.link.end(reason);
    this.announce();
  }

  /** Runs the hooks for whatever has become of the link. Any of them may close the client. */
  announce(): void {
    if (this.#stage === "connecting" && this.isConnected) {
      this.#stage = "present";
      this.#connectHooks.call();
    }
    const { session } = this;
    const interruption = this.#interruption;
    if (this.#stage === "present" && interruption !== undefined && this.closeReason === undefined) {
      this.#stage = "away";
      this.#absence = { reason: interruption, sinceMs: this.host.now(), session };
      this.#redials = 0;
      this.awayHooks.call(interruption);
    }
    if (this.isAway) this.#workToReturn();
    const { closeReason } = this;
    if (this.#stage !== "closed" && closeReason !== undefined) {
      this.#stage = "closed";
      this.#finalReason = closeReason;
      this.session.link.close(closeReason);
      this.#disconnectHooks.call(closeReason);
    }
  }

  #use(session: Session): void {
    session.link.bytesSent += this.session.link.bytesSent;
    session.link.bytesReceived += this.session.link.bytesReceived;
    this.#isRedialling = false;
    this.session = session;
    this.host.wake();
  }

  #workToReturn(): void {
    const { reason, sinceMs, session } = this.#absence as Absence;
    if (this.#interruption === undefined && this.session.clock !== undefined) {
      this.#stage = "present";
      this.#absence = undefined;
      this.backHooks.call(session === this.session ? "resumed" : "rejoined");
    } else if (this.host.now() - sinceMs > this.#reconnectMs) {
      this.#finalReason = reason;
    } else if (this.session.link.isDetached && !this.#isRedialling) {
      this.#isRedialling = true;
      this.host.redial?.(this.#redials++);
    }
  }

  #retries({ code }: CloseReason): boolean {
    if (!this.settings.isResumable || this.#stage === "connecting") return false;
    return (this.#stage === "away" ? RETRIED_WHILE_AWAY : RETRIED).includes(code);
  }
}
