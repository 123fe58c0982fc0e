import { show } from "../core/errors.ts";
import { guarded } from "../core/hooks.ts";
import { FAILED } from "../protocol/replies.ts";
import type { Identities } from "../saves/identities.ts";
import type { MessageType, ReplyType } from "../schema/message-type.ts";
import type { Peer } from "../server/peer.ts";
import type { Server } from "../server/server.ts";
import type { Handle } from "../store/handle.ts";
import type { Courier } from "./courier.ts";
import type { AnswerNote, CommandNote } from "./notes.ts";
import type { Post } from "./post.ts";
import type { Visitors } from "./visitors.ts";

interface Forwarded {
  readonly type: MessageType;
  readonly answer: (answer: unknown) => void;
  readonly until: number;
}

/** Has a command or a request that names a copy handled by the zone that owns it, and brings the answer back. */
export class Commands {
  private readonly forwarded = new Map<number, Forwarded>();
  private lastTicket = 0;
  private readonly server: Server;
  private readonly identities: Identities;
  private readonly visitors: Visitors;
  private readonly courier: Courier;
  private readonly post: Post;

  constructor(server: Server, identities: Identities, visitors: Visitors, courier: Courier, post: Post) {
    this.server = server;
    this.identities = identities;
    this.visitors = visitors;
    this.courier = courier;
    this.post = post;
  }

  /** `payload` holds only what the peer may see. */
  forward(peer: Peer, type: MessageType, payload: unknown, copy: Handle, answer?: (answer: unknown) => void): void {
    const ticket = answer && ++this.lastTicket;
    if (answer !== undefined) {
      const until = this.server.time + (type.reply as ReplyType).timeoutSeconds;
      this.forwarded.set(ticket as number, { type, answer, until });
    }
    guarded(this.server.errors.report, `forwarding ${type.name}`, () =>
      this.courier.take({
        kind: "command",
        to: this.courier.destinationOf(copy),
        command: type.index,
        payload: this.post.pack(type.payload, payload, type.name),
        peer: this.visitors.addressOf(peer),
        // Through text now, so that data which cannot cross fails here.
        data: peer.data === undefined ? undefined : JSON.parse(JSON.stringify(peer.data)),
        viewTarget: peer.target?.alive ? this.identities.nameAt(peer.target._slot) : undefined,
        ticket,
      }),
    );
  }

  run(note: CommandNote): void {
    const { clients, game, errors } = this.server;
    const type = game.commands[note.command];
    const peer = this.visitors.resident(note.peer) ?? this.visitorFor(note);
    const payload = this.post.unpack(type.payload, note.payload, type.name);
    if (note.ticket === undefined) {
      clients.commandHooks[type.index].call(peer, payload as never);
      return;
    }
    const address = { kind: "answer", peer: note.peer, ticket: note.ticket } as const;
    const reply = (answer: AnswerNote): void => {
      if (this.visitors.isFromHere(note.peer)) this.receive(answer);
      else this.post.send([note.peer.zone], answer);
    };
    clients.requests.ask(
      peer,
      type,
      payload,
      (answer) => {
        if (typeof answer === "string" && !(type.reply as ReplyType).errors.includes(answer))
          throw new RangeError(`${type.name}: ${show(answer)} is not one of its errors`);
        if (typeof answer === "string") reply({ ...address, error: answer });
        else reply({ ...address, reply: this.post.pack((type.reply as ReplyType).payload, answer ?? {}, type.name) });
      },
      (error) => {
        errors.report(error, `onRequest(${type.name})`);
        reply(address);
      },
    );
  }

  receive({ peer, ticket, reply, error }: AnswerNote): void {
    const forwarded = this.visitors.isFromHere(peer) ? this.forwarded.get(ticket) : undefined;
    if (forwarded === undefined) return;
    const { type, answer } = forwarded;
    this.forwarded.delete(ticket);
    answer(
      reply === undefined ? (error ?? FAILED) : this.post.unpack((type.reply as ReplyType).payload, reply, type.name),
    );
  }

  expire(): void {
    for (const [ticket, { until }] of this.forwarded) if (this.server.time > until) this.forwarded.delete(ticket);
  }

  private visitorFor({ peer, data, viewTarget }: CommandNote): Peer {
    const visitor = this.visitors.get(peer);
    visitor.target = viewTarget === undefined ? undefined : this.identities.find(viewTarget);
    return Object.assign(visitor, { data });
  }
}
