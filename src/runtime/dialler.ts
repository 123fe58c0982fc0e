import { guestAt } from "#guest";
import type { ClientOptions } from "../client/client.ts";
import { CloseReason } from "../link/goodbye.ts";
import { type Attach, type Detour, type Endpoint, NO_TRANSPORT, type Transport } from "../link/transport.ts";
import type { Game } from "../schema/game.ts";
import type { OpenChannel } from "./data-channel.ts";
import { type DeadlineOptions, setDeadline } from "./deadline.ts";
import { dial } from "./dial.ts";
import {
  type Answer,
  type Credentials,
  type Greeting,
  type RoomRequest,
  tokenOf,
  type UdpAddress,
} from "./greeting.ts";
import type { Guest } from "./guest.ts";
import { RoomClient } from "./room-client.ts";
import { describeServer, encodeSignal, readSignal } from "./signals.ts";
import type { Socket } from "./socket.ts";

export interface ConnectOptions extends ClientOptions, Credentials, RoomRequest, DeadlineOptions {
  /** At least 16 random characters that make a guest the same player each time. A browser keeps its own by default. */
  readonly guestSecret?: string;
  /** Whether to move to UDP if the server offers it. On by default in a browser; Node needs `node-datachannel`. */
  readonly udp?: boolean;
  /** Something for every packet to pass through, such as `impairment()` from `wildwire/testing`. */
  readonly via?: Detour;
}

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 5000;

/** Gets one client its sockets: the first, and another whenever it has lost one. */
export class Dialler {
  private readonly client: RoomClient;
  /** Private to the language too, so that logging a client can never show it. */
  #resumeToken: string | undefined = undefined;
  readonly #options: ConnectOptions;
  readonly #guest: Guest;
  /** The attempt in progress. Its timer is the wait before it, and then its deadline. */
  private attempt: { timer?: ReturnType<typeof setTimeout>; socket?: Socket } | undefined = undefined;
  private readonly url: URL;
  private readonly openChannel: OpenChannel | undefined;

  constructor(game: Game, url: URL, options: ConnectOptions, openChannel: OpenChannel | undefined) {
    this.client = new RoomClient(game, NO_TRANSPORT, options, (failures) => this.redial(failures));
    this.url = url;
    this.#options = options;
    this.openChannel = openChannel;
    this.#guest = options.guestSecret === undefined ? guestAt(url.host) : { secret: options.guestSecret, tab: 0 };
    this.client.onDisconnect(() => {
      this.abort();
      this.#guest.release?.();
    });
  }

  connect(): Promise<RoomClient> {
    const connected = this.client.whenConnected(this.#options);
    if (this.client.closeReason === undefined) void this.knock();
    return connected;
  }

  private redial(failures: number): void {
    if (failures === 0) {
      void this.knock();
      return;
    }
    // The random part keeps a server's clients from all coming back in the same instant.
    const waitMs = Math.min(FIRST_WAIT_MS * 2 ** failures, LONGEST_WAIT_MS) * (0.5 + Math.random() / 2);
    this.attempt = { timer: setTimeout(() => void this.knock(), waitMs) };
  }

  private async knock(): Promise<void> {
    const attempt: Dialler["attempt"] = {};
    const fail = (reason: CloseReason): void => {
      if (this.attempt !== attempt) return;
      this.abort();
      this.client.lifecycle.refuse(reason);
    };
    this.attempt = attempt;
    try {
      attempt.timer = setDeadline(this.#options, fail);
      const greeting = await this.greeting();
      if (this.attempt !== attempt) return;
      const socket = dial(this.url, greeting, (answer) => this.enter(socket, answer), fail);
      attempt.socket = socket;
    } catch (error) {
      fail(error instanceof CloseReason ? error : new CloseReason("error", `Could not start connecting: ${error}`));
    }
  }

  private abort(): void {
    clearTimeout(this.attempt?.timer);
    this.attempt?.socket?.close();
    this.attempt = undefined;
  }

  private async greeting(): Promise<Greeting> {
    const { name, room, create } = this.#options;
    const token = await tokenOf(this.#options);
    const { secret: guest, tab } = this.#guest;
    if (!this.client.connected) return { token, name, guest, tab, room, create };
    // It comes back to the room that it was in, and never asks for a second private one.
    return {
      token,
      name,
      guest,
      tab,
      room: this.client.room,
      create: create === false ? false : undefined,
      resume: this.#resumeToken,
    };
  }

  private enter(socket: Socket, { room, resume, resumed, tab, udp }: Answer): void {
    const { client } = this;
    if (resumed && !client.lifecycle.canResume)
      throw new CloseReason("malformed", "The server resumed a closed session");
    clearTimeout(this.attempt?.timer);
    this.attempt = undefined;
    this.#resumeToken = resume;
    this.#guest.tab ??= tab;
    client.admittedTo = room;
    socket.endpoint = this.route(socket, (transport) => {
      if (resumed) client.lifecycle.resume(transport);
      else client.lifecycle.join(transport);
      return client;
    });
    if (udp !== undefined && this.openChannel !== undefined) void this.askForUdp(socket, udp, this.openChannel);
  }

  /** Play goes on over the socket meanwhile, and for good if this fails. */
  private async askForUdp(socket: Socket, server: UdpAddress, openChannel: OpenChannel): Promise<void> {
    const report = (error: unknown): void => {
      if (!socket.isClosed) this.client.lifecycle.report(error, "opening UDP");
    };
    try {
      const attach: Attach = (opened) => this.route(opened, (transport) => this.client.addDatagrams(transport));
      const channel = openChannel(attach, server.address);
      socket.onClose = () => channel.close();
      socket.readText = (text) => void channel.accept(describeServer(readSignal(text), server)).catch(report);
      socket.sendText(encodeSignal(await channel.offer()));
    } catch (error) {
      report(error);
    }
  }

  private route(transport: Transport, attach: Attach): Endpoint {
    return this.#options.via?.insert(transport, attach) ?? attach(transport);
  }
}
