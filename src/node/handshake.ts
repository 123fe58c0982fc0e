import type { IncomingMessage } from "node:http";
import { CloseReason, encodeGoodbye } from "../link/goodbye.ts";
import type { Endpoint } from "../link/transport.ts";
import { type Answer, encodeAnswer, type Greeting, readGreeting } from "../runtime/greeting.ts";
import { guestName } from "../runtime/guest-name.ts";
import { Rooms } from "../runtime/rooms.ts";
import type { Identity } from "../server/identity.ts";
import type { Pass } from "../server/zone/doorkeeper.ts";
import type { Admissions } from "./admissions.ts";
import { type AuthRequest, identify } from "./auth.ts";
import { guestAccount } from "./guest-accounts.ts";
import type { ServerSocket } from "./server-socket.ts";
import type { ListenSettings } from "./settings.ts";

/** Takes a new WebSocket through its greeting and auth, and then hands it to a server or refuses it. */
export class Handshake implements Endpoint {
  private isOver = false;
  private deadline: ReturnType<typeof setTimeout> | undefined = undefined;
  private readonly socket: ServerSocket;
  private readonly request: IncomingMessage;
  private readonly admissions: Admissions;
  private readonly settings: ListenSettings;
  private readonly onAdmitted: () => void;

  constructor(
    socket: ServerSocket,
    request: IncomingMessage,
    admissions: Admissions,
    settings: ListenSettings,
    onAdmitted: () => void,
  ) {
    this.socket = socket;
    this.request = request;
    this.admissions = admissions;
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
    const { admissions, socket } = this;
    try {
      // The resume token stands for the auth that its client passed, so a login that has expired since is no obstacle.
      if (greeting.resume === undefined || !admissions.resume(socket, greeting.resume)) {
        const pass = await this.passFor(greeting);
        if (this.isOver) return;
        if ("redirect" in pass) return this.sendAway(pass);
        if (greeting.list)
          return this.sendAway({ rooms: admissions.target instanceof Rooms ? admissions.target.list() : [] });
        admissions.admit(socket, { ...greeting, tab: pass.tab ?? greeting.tab }, pass);
      }
      this.finish();
      this.onAdmitted();
    } catch (error) {
      if (error instanceof CloseReason) this.disconnect(error);
      else socket.fail(error, "admitting a client");
    }
  }

  private async passFor(greeting: Greeting): Promise<(Pass | { redirect: string }) & { tab?: number }> {
    const { doorkeeper, target } = this.admissions;
    this.allow(this.settings.authSeconds, "Authorising the client");
    if (greeting.ticket !== undefined && doorkeeper !== undefined && !greeting.list)
      return doorkeeper.redeem(greeting.ticket);
    const identity = await this.authorise(greeting);
    if (identity === undefined) throw new CloseReason("unauthorised", "The server did not let this client in");
    if (doorkeeper === undefined || target instanceof Rooms || greeting.list || this.isOver) return { identity };
    const { account, tab } =
      identity.account === undefined ? guestAccount(greeting, target) : { account: identity.account };
    const pass = await doorkeeper.route({ ...identity, account });
    return typeof pass === "string" ? { redirect: pass, tab } : { ...pass, tab };
  }

  private async authorise(greeting: Greeting): Promise<Identity | undefined> {
    try {
      return await identify(this.settings.auth, this.authRequest(greeting));
    } catch (error) {
      this.socket.fail(error, "auth");
      return undefined;
    }
  }

  private authRequest({ token, name, room, create = false, list }: Greeting): AuthRequest {
    const { target } = this.admissions;
    return {
      token,
      name: guestName(name),
      // As it will be looked up, so that another spelling cannot slip past the hook.
      room: target instanceof Rooms && !create && !list ? target.nameOf(room) : undefined,
      create: create && !list,
      address: this.settings.proxies.clientAddressOf(this.request),
      headers: this.request.headers,
    };
  }

  private sendAway(answer: Answer): void {
    this.socket.sendText(encodeAnswer(answer));
    this.finish();
    this.socket.close();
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
