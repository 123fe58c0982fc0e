import { CloseReason } from "../link/goodbye.ts";
import { type Destination, destinationOf } from "../runtime/destination.ts";
import { encodeAnswer, type Greeting } from "../runtime/greeting.ts";
import { Rooms } from "../runtime/rooms.ts";
import type { Connection } from "../server/clients/connection.ts";
import type { Server } from "../server/server.ts";
import type { Doorkeeper, Pass } from "../server/zone/doorkeeper.ts";
import { AddressCounts } from "./address-limits.ts";
import { guestAccount } from "./guest-accounts.ts";
import type { ServerSocket } from "./server-socket.ts";
import { type Ticket, Tickets } from "./tickets.ts";
import type { UdpPort } from "./udp-port.ts";

/** Hands sockets to servers, as new peers or as ones that resume. Both throw a `CloseReason` to refuse. */
export class Admissions {
  readonly target: Server | Rooms;
  readonly doorkeeper: Doorkeeper | undefined;
  udp: UdpPort | undefined = undefined;
  /** Once set, nobody new is let in. Peers can still resume. */
  refusal: CloseReason | undefined = undefined;
  private readonly tickets = new Tickets();
  /** Counted apart from sockets, since a peer that is away has none but still takes a place. */
  private readonly peers: AddressCounts;
  /** The open rooms that each address has caused. They outlast its peers, so it could otherwise take them all. */
  private readonly rooms: AddressCounts;

  constructor(target: Server | Rooms, maxPerAddress: number, doorkeeper?: Doorkeeper) {
    this.doorkeeper = doorkeeper;
    this.target = target;
    this.peers = new AddressCounts(maxPerAddress);
    this.rooms = new AddressCounts(maxPerAddress);
  }

  admit(socket: ServerSocket, greeting: Greeting, { identity, onAdmitted }: Pass): void {
    if (this.refusal !== undefined) throw this.refusal;
    const release = this.peers.add(socket.address);
    if (release === undefined) throw new CloseReason("full", "This address has too many players");
    try {
      const { server, room } = this.destinationFor(socket, greeting);
      const ticket = this.tickets.issue(room);
      const onEnd = (reason: CloseReason): void => {
        this.tickets.end(ticket, reason);
        release();
      };
      const { account, tab } =
        identity.account === undefined
          ? guestAccount(greeting, server)
          : { account: identity.account, tab: greeting.tab };
      this.answer(socket, ticket, false, tab);
      const connection = server.admit(
        socket,
        { name: identity.name, data: identity.data, account },
        { isRejoin: greeting.resume !== undefined, onEnd },
      );
      ticket.holds ??= connection;
      onAdmitted?.(connection);
      socket.endpoint = connection;
      this.offerUdp(socket, connection);
    } catch (error) {
      release();
      throw error;
    }
  }

  /** Returns false if the token leads to no peer, so that the client has to join afresh. */
  resume(socket: ServerSocket, token: string): boolean {
    const ticket = this.tickets.redeem(token);
    const connection = ticket?.holds;
    if (ticket === undefined || connection === undefined) return false;
    if (connection instanceof CloseReason) throw connection;
    const outcome = connection.prepareToResume();
    if (outcome === "rejoin") return false;
    if (outcome !== "resume") throw outcome;
    this.answer(socket, ticket, true);
    connection.resume(socket);
    socket.endpoint = {
      receive(packet, nowMs) {
        ticket.confirm();
        socket.endpoint = connection;
        connection.receive(packet, nowMs);
      },
      disconnect: (reason) => connection.disconnect(reason),
    };
    this.offerUdp(socket, connection);
    return true;
  }

  private destinationFor({ address }: ServerSocket, greeting: Greeting): Destination {
    const { target } = this;
    if (!(target instanceof Rooms && target.wouldCreate(greeting))) return destinationOf(target, greeting);
    const release = this.rooms.add(address);
    if (release === undefined) throw new CloseReason("full", "This address has opened too many rooms");
    try {
      const destination = destinationOf(target, greeting);
      destination.server.onClose(release);
      return destination;
    } catch (error) {
      release();
      throw error;
    }
  }

  private answer(socket: ServerSocket, { room, token }: Ticket, resumed: boolean, tab?: number): void {
    socket.sendText(
      encodeAnswer({
        room,
        resume: token,
        resumed,
        tab,
        udp: this.udp?.addressFor(socket),
        entrances: this.doorkeeper?.entrances,
      }),
    );
  }

  private offerUdp(socket: ServerSocket, connection: Connection): void {
    this.udp?.serve(socket, (channel) => connection.addDatagrams(channel));
  }
}
