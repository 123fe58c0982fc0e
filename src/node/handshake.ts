import type { IncomingMessage } from "node:http";
import { CloseReason, encodeGoodbye } from "../link/goodbye.ts";
import type { Endpoint } from "../link/transport.ts";
import { destinationOf } from "../runtime/destination.ts";
import { encodeAnswer, type Greeting, readGreeting } from "../runtime/greeting.ts";
import { guestName } from "../runtime/guest-name.ts";
import { Rooms } from "../runtime/rooms.ts";
import type { Identity } from "../server/peer.ts";
import type { Server } from "../server/server.ts";
import { type AuthRequest, identify } from "./auth.ts";
import type { ServerSocket } from "./server-socket.ts";
import type { ListenSettings } from "./settings.ts";

/** Takes a new WebSocket through its greeting and auth, and then hands it to a server or refuses it. */
export class Handshake implements Endpoint {
  private isOver = false;
  private deadline: ReturnType<typeof setTimeout> | undefined = undefined;
  private readonly socket: ServerSocket;
  private readonly request: IncomingMessage;
  private readonly target: Server | Rooms;
  private readonly settings: ListenSettings;
  private readonly onAdmitted: () => void;

  constructor(
    socket: ServerSocket,
    request: IncomingMessage,
    target: Server | Rooms,
    settings: ListenSettings,
    onAdmitted: () => void,
  ) {
    this.socket = socket;
    this.request = request;
    this.target = target;
    this.settings = settings;
    this.onAdmitted = onAdmitted;
    socket.endpoint = this;
    socket.readText = (text) => void this.answer(readGreeting(text));
    this.allow(settings.greetingSeconds, "The greeting");
  }

  receive(): void {
    this.disconnect(new CloseReason("malformed", "A packet came before the greeting was answered"));
  }

  disconnect(reason: CloseReason): void {
    if (this.isOver) return;
    this.finish();
    this.socket.send(encodeGoodbye(reason));
    this.socket.close();
  }

  private async answer(greeting: Greeting): Promise<void> {
    this.allow(this.settings.authSeconds, "Authorising the client");
    let identity: Identity | undefined;
    try {
      identity = await identify(this.settings.auth, this.authRequest(greeting));
    } catch (error) {
      this.socket.fail(error, "auth");
    }
    if (this.isOver) return;
    try {
      if (identity === undefined) throw new CloseReason("unauthorised", "The server did not let this client in");
      if (greeting.list) this.sendList();
      else this.admit(greeting, identity);
    } catch (error) {
      if (error instanceof CloseReason) this.disconnect(error);
      else this.socket.fail(error, "admitting a client");
    }
  }

  private authRequest({ token, name, room, create = false, list }: Greeting): AuthRequest {
    const { target, request } = this;
    return {
      token,
      name: guestName(name),
      // As it will be looked up, so that another spelling cannot slip past the hook.
      room: target instanceof Rooms && !create && !list ? target.nameOf(room) : undefined,
      create: create && !list,
      address: request.socket.remoteAddress ?? "",
      headers: request.headers,
    };
  }

  private sendList(): void {
    this.socket.sendText(encodeAnswer({ rooms: this.target instanceof Rooms ? this.target.list() : [] }));
    this.finish();
    this.socket.close();
  }

  private admit(greeting: Greeting, identity: Identity): void {
    const { server, room } = destinationOf(this.target, greeting);
    this.socket.sendText(encodeAnswer({ room }));
    this.socket.endpoint = server.accept(this.socket, identity);
    this.finish();
    this.onAdmitted();
  }

  private allow(seconds: number, step: string): void {
    clearTimeout(this.deadline);
    const expire = (): void => this.disconnect(new CloseReason("timeout", `${step} took over ${seconds} s`));
    this.deadline = setTimeout(expire, 1000 * seconds);
  }

  private finish(): void {
    this.isOver = true;
    clearTimeout(this.deadline);
  }
}
