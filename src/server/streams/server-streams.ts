import type { ErrorHandler, Unsubscribe } from "../../core/hooks.ts";
import type { Game } from "../../schema/game.ts";
import type { MirroredSetDefinition, StreamDefinition } from "../../streams/definitions.ts";
import { Exchange } from "../../streams/exchange.ts";
import { type Receiver, Router } from "../../streams/router.ts";
import type { SetType } from "../../streams/set-view.ts";
import type { Transfer } from "../../streams/transfer.ts";
import type { Peers } from "../clients/peers.ts";
import type { Peer } from "../peer.ts";
import { MirroredSet, SetContents } from "./mirrored-set.ts";

/** A stream from a client. Its `total` is only what that client claims. */
export interface Upload<Data = unknown> extends Transfer {
  readonly peer: Peer<Data>;
}

/** A server's streams and mirrored sets. */
export class ServerStreams {
  readonly router: Router;
  readonly sets = new Map<object, SetContents>();
  /** Whoever has listed a set's sections, as a kit does when it starts, would miss a save that was loaded later. */
  haveBeenListed = false;
  private readonly clients: Peers;

  /** Its hooks are added before any of the game's, so they run first. */
  constructor(game: Game, clients: Peers, report: ErrorHandler) {
    this.router = new Router(game, "server", report, () => {});
    this.clients = clients;
    for (const type of this.router.types)
      if (type.definition.kind === "mirroredSet") this.sets.set(type, new SetContents(type as SetType));
    if (game.streams.length === 0) return;
    clients.setUpHooks.add((peer) => this.join(peer));
    clients.departHooks.add((peer) => this.leave(peer));
  }

  get isIdle(): boolean {
    return this.router.isIdle && !this.clients.joined.some((peer) => peer.connection.viewer?.streams?.hasMessages);
  }

  on(definition: StreamDefinition, receiver: object): Unsubscribe {
    return this.router.on(this.router.typeOf(definition, "stream", false), receiver as Receiver);
  }

  section(definition: MirroredSetDefinition, section: number): MirroredSet {
    return new MirroredSet(this.contentsOf(definition), section);
  }

  contentsOf(definition: MirroredSetDefinition): SetContents {
    return this.sets.get(this.router.typeOf(definition, "mirroredSet", true)) as SetContents;
  }

  /** Reads from sources what this tick may send. It comes last of the game's code, so that sets have their final state. */
  pull(seconds: number): void {
    if (this.sets.size > 0) for (const set of this.sets.values()) set.checkIfDue(seconds);
    this.router.pull();
  }

  private join(peer: Peer): void {
    const { viewer, link } = peer.connection;
    if (viewer !== undefined) viewer.streams = new Exchange(this.router, link, peer);
    for (const set of this.sets.values()) set.join(peer);
  }

  private leave(peer: Peer): void {
    const { viewer, link } = peer.connection;
    const exchange = viewer?.streams as Exchange;
    // As with commands, what a client sent before it left still counts, unless it was thrown out.
    if (link.closeReason?.code !== "left" && link.closeReason?.code !== "lost")
      for (const stream of exchange.incoming.values()) stream.stop("disconnected");
    exchange.close();
    for (const set of this.sets.values()) set.feeds.delete(peer);
    this.router.deliver(true);
    this.router.dropUnclaimed(() => 0);
    this.router.pull();
  }
}
