import { guestAt } from "#guest";
import type { ClientOptions } from "../client/client.ts";
import type { Standby } from "../client/extension.ts";
import { CloseReason } from "../link/goodbye.ts";
import { type Attach, type Detour, type Endpoint, NO_TRANSPORT, type Transport } from "../link/transport.ts";
import type { Game } from "../schema/game.ts";
import type { OpenChannel } from "./data-channel.ts";
import { type DeadlineOptions, setDeadline } from "./deadline.ts";
import { dial, socketUrl } from "./dial.ts";
import { type Answer, type Credentials, type Greeting, type RoomRequest, tokenOf } from "./greeting.ts";
import type { Guest } from "./guest.ts";
import { RoomClient } from "./room-client.ts";
import { describeServer, encodeSignal } from "./signals.ts";
import type { Socket } from "./socket.ts";

export interface ConnectOptions extends ClientOptions, Credentials, RoomRequest, DeadlineOptions {
  /** At least 16 random characters that make a guest the same player each time. A browser keeps its own by default. */
  readonly guestSecret?: string;
  /** Whether to move to UDP if the server offers it. On by default in a browser; Node needs `node-datachannel`. */
  readonly udp?: boolean;
  /** Something for every packet to pass through, such as `impairment()` from `wildwire/testing`. */
  readonly via?: Detour;
}

/** Its timer is the wait before it, and then its deadline. */
interface Attempt {
  timer?: ReturnType<typeof setTimeout>;
  socket?: Socket;
}

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 5000;
const MOST_REDIRECTS = 16;

/** Gets one client its sockets: the first, and another whenever it has lost one. */
export class Dialler {
  readonly #client: RoomClient;
  /** Logging a client must never show this, or the options. */
  #resumeToken: string | undefined = undefined;
  readonly #options: ConnectOptions;
  readonly #guest: Guest;
  #attempt: Attempt | undefined = undefined;
  /** The server that it was last with, and after that any others of the same world. */
  #urls: readonly string[];
  readonly #firstUrl: URL;
  readonly #openChannel: OpenChannel | undefined;

  constructor(game: Game, url: URL, options: ConnectOptions, openChannel: OpenChannel | undefined) {
    this.#client = new RoomClient(game, NO_TRANSPORT, options, {
      redial: (failures) => this.#redial(failures),
      dialAhead: (to, ticket, standby) => this.#dialAhead(to, ticket, standby),
    });
    this.#firstUrl = url;
    this.#urls = [url.href];
    this.#options = options;
    this.#openChannel = openChannel;
    this.#guest = options.guestSecret === undefined ? guestAt(url.host) : { secret: options.guestSecret, tab: 0 };
    this.#client.onDisconnect(() => {
      this.#abort();
      this.#guest.release?.();
    });
  }

  connect(): Promise<RoomClient> {
    const connected = this.#client.whenConnected(this.#options);
    if (this.#client.closeReason === undefined) void this.#knock(this.#urls[0]);
    return connected;
  }

  #redial(failures: number): void {
    const url = this.#urls[failures % this.#urls.length];
    if (failures === 0) {
      void this.#knock(url);
      return;
    }
    // The random part keeps a server's clients from all coming back in the same instant.
    const waitMs =
      Math.min(FIRST_WAIT_MS * 2 ** (failures / this.#urls.length), LONGEST_WAIT_MS) * (0.5 + Math.random() / 2);
    this.#attempt = { timer: setTimeout(() => void this.#knock(url), waitMs) };
  }

  async #knock(url: string, redirects = 0, fromTab?: number): Promise<void> {
    const attempt: Attempt = {};
    const fail = (reason: CloseReason): void => {
      if (this.#attempt !== attempt) return;
      this.#abort();
      this.#client.lifecycle.refuse(reason);
    };
    this.#attempt = attempt;
    try {
      attempt.timer = setDeadline(this.#options, fail);
      const greeting = await this.#greeting();
      if (this.#attempt !== attempt) return;
      const hear = (answer: Answer): void => {
        if (answer.redirect === undefined) {
          this.#enter(socket, url, answer);
        } else if (redirects < MOST_REDIRECTS) {
          this.#abort();
          void this.#knock(answer.redirect, redirects + 1, answer.tab);
        } else {
          fail(new CloseReason("error", "The zones kept redirecting the client"));
        }
      };
      const socket = this.#dial(url, { ...greeting, fromTab }, hear, fail);
      attempt.socket = socket;
    } catch (error) {
      fail(error instanceof CloseReason ? error : new CloseReason("error", `Could not start connecting: ${error}`));
    }
  }

  #abort(): void {
    clearTimeout(this.#attempt?.timer);
    this.#attempt?.socket?.close();
    this.#attempt = undefined;
  }

  async #greeting(): Promise<Greeting> {
    const { name, room, create } = this.#options;
    const token = await tokenOf(this.#options);
    const { secret: guest, tab } = this.#guest;
    if (!this.#client.connected) return { token, name, guest, tab, room, create };
    // It comes back to the room that it was in, and never asks for a second private one.
    return {
      token,
      name,
      guest,
      tab,
      room: this.#client.room,
      create: create === false ? false : undefined,
      resume: this.#resumeToken,
    };
  }

  #dial(url: string, greeting: Greeting, hear: (answer: Answer) => void, fail: Standby["disconnect"]): Socket {
    const address = socketUrl(url);
    if (this.#firstUrl.protocol === "wss:" && address.protocol !== "wss:")
      throw new CloseReason("malformed", `The server named ${address.origin}, which is not encrypted`);
    return dial(address, greeting, hear, fail);
  }

  #enter(socket: Socket, url: string, answer: Answer): void {
    const client = this.#client;
    if (!answer.resume || (answer.resumed && !client.lifecycle.canResume))
      throw new CloseReason("malformed", "The server's answer opens no session");
    // The socket is no longer the attempt's to close.
    if (this.#attempt) this.#attempt.socket = undefined;
    this.#settleAt(url, answer);
    socket.endpoint = this.#route(socket, (transport) => {
      if (answer.resumed) client.lifecycle.resume(transport);
      else client.lifecycle.join(transport);
      return client;
    });
    void this.#askForUdp(socket, answer, (transport) => client.addDatagrams(transport));
  }

  #dialAhead(url: string, ticket: string, standby: Standby): () => void {
    const hear = (answer: Answer): void => {
      socket.endpoint = this.#route(socket, (transport) => standby.open(transport, () => this.#settleAt(url, answer)));
      void this.#askForUdp(socket, answer, standby.addDatagrams);
    };
    const socket = this.#dial(url, { ticket }, hear, standby.disconnect);
    return () => socket.close();
  }

  #settleAt(url: string, { room, resume, tab, entrances = [] }: Answer): void {
    this.#abort();
    this.#resumeToken = resume;
    this.#guest.tab ??= tab;
    this.#urls = [...new Set([url, this.#firstUrl.href, ...entrances])];
    this.#client.admittedTo = room;
  }

  /** Play goes on over the socket meanwhile, and for good if this fails. */
  async #askForUdp(socket: Socket, { udp: server }: Answer, attach: Attach): Promise<void> {
    if (server === undefined || this.#openChannel === undefined) return;
    const report = (error: unknown): void => {
      if (!socket.isClosed) this.#client.lifecycle.report(error, "opening UDP");
    };
    try {
      const channel = this.#openChannel((opened) => this.#route(opened, attach), server.address);
      socket.onClose = () => channel.close();
      socket.readText = (text) => void channel.accept(describeServer(channel.readKeys(text), server)).catch(report);
      socket.sendText(encodeSignal(await channel.offer()));
    } catch (error) {
      report(error);
    }
  }

  #route(transport: Transport, attach: Attach): Endpoint {
    return this.#options.via?.insert(transport, attach) ?? attach(transport);
  }
}
