import type { Counter, Peer, Server, Vec3 } from "../../index.ts";
import { addressOf, type FoliageInstance, idOf, metresTo, tileOf } from "../instance.ts";
import type { FoliageKind } from "../kinds.ts";
import { type FoliageRefusal, REFUSALS } from "../messages.ts";
import { pointOf } from "../place-of.ts";
import { canTouch } from "../sight.ts";
import type { FoliageServer, FoliageServerOptions } from "./foliage-server.ts";
import { limitsOf, Pace } from "./swings.ts";

/** A client's own character is ahead of the server's. */
const SLACK_METRES = 0.5;
/** A lost packet holds up those behind it, which then come together. */
const BUNCHING_SECONDS = 0.5;
const USE_SECONDS = { aim: 1 / 10, gather: 1 / 5 };

/** Checks what clients ask of a foliage, and answers them. */
export class Requests<Kind extends FoliageKind> {
  private readonly paces = { swing: new Pace(), aim: new Pace(), gather: new Pace() };
  private readonly refusals: Readonly<Record<FoliageRefusal, Counter>>;
  private readonly server: Server;
  private readonly forest: FoliageServer<Kind>;
  private readonly options: FoliageServerOptions<Kind>;

  constructor(server: Server, forest: FoliageServer<Kind>, options: FoliageServerOptions<Kind>) {
    const { messages } = forest.definition;
    this.server = server;
    this.forest = forest;
    this.options = options;
    if (typeof options.tool === "object") limitsOf(options.tool, 0);
    this.refusals = server.monitor.counterBy(
      "foliage_refusals",
      "Requests about foliage that were refused",
      "reason",
      REFUSALS,
    );
    server.onCommand(messages.swing, (peer, { targets }) => {
      this.swing(peer, new Map(targets.map(({ tile, index, point }) => [idOf(tile, index), point])));
    });
    server.onCommand(messages.use, (peer, { tile, index, action }) => {
      const reason = this.use(peer, idOf(tile, index), action);
      if (reason !== undefined && action === "gather") this.refuse(peer, idOf(tile, index), reason);
    });
    server.onCommand(messages.doubt, (peer, doubt) => {
      if (forest.isSeenBy(peer, doubt.tile) && !forest.ledger.isFelled(idOf(doubt.tile, doubt.index)))
        peer.send(messages.stands, { ...doubt, now: forest.plots.stampOf(doubt.tile) });
    });
  }

  tellFelled(peer: Peer, id: number): void {
    const { definition, plots } = this.forest;
    peer.send(definition.messages.felled, { ...addressOf(id), stamp: plots.felledStampOf(id) });
  }

  private swing(peer: Peer, targets: ReadonlyMap<number, Readonly<Vec3>>): void {
    const { forest, options } = this;
    const tool = typeof options.tool === "function" ? options.tool(peer) : options.tool;
    const limits = tool && limitsOf(tool, forest.definition.reachMetres);
    if (
      !tool ||
      !limits ||
      !this.paces.swing.allows(peer, this.server.time, limits.secondsPerSwing, BUNCHING_SECONDS)
    ) {
      for (const id of targets.keys()) this.refuse(peer, id, tool ? "too-fast" : "no-tool");
      return;
    }
    let count = 0;
    for (const [id, point] of targets) {
      const found = ++count > limits.maxTargets ? "too-many" : this.find(peer, id, limits.reachMetres, point);
      if (typeof found === "string") {
        this.refuse(peer, id, found);
        continue;
      }
      const damage = typeof tool.damage === "function" ? tool.damage(found) : tool.damage;
      if (damage === 0) this.refuse(peer, id, "not-usable");
      else forest.hit(found, damage, { peer, point });
    }
  }

  private use(peer: Peer, id: number, action: "aim" | "gather"): FoliageRefusal | undefined {
    const { forest } = this;
    if (!this.paces[action].allows(peer, this.server.time, USE_SECONDS[action], BUNCHING_SECONDS)) return "too-fast";
    const found = this.find(peer, id, forest.definition.gatherMetres);
    if (typeof found === "string") return found;
    if (!found.kind.gatherable) return "not-usable";
    if (action === "aim") forest.swap(found);
    else forest.hit(found, Infinity, { peer });
    return undefined;
  }

  /** The tile is checked first, so that a client cannot have the server make tiles at will. */
  private find(
    peer: Peer,
    id: number,
    reachMetres: number,
    aimed?: Readonly<Vec3>,
  ): FoliageInstance<Kind> | FoliageRefusal {
    const { forest } = this;
    const instance = forest.isSeenBy(peer, tileOf(id)) ? forest.instance(id) : undefined;
    if (instance === undefined) return "unseen";
    if (forest.isFelled(instance)) return "gone";
    const point = pointOf(peer);
    if (point === undefined || metresTo(instance, point) > reachMetres + SLACK_METRES) return "too-far";
    const reach = { player: peer.viewTarget, from: point, metres: reachMetres + SLACK_METRES, aimed };
    if (!canTouch(this.server, forest, instance, reach)) return "no-line-of-sight";
    const isUsable = instance.kind.health !== undefined && (this.options.canUse?.(instance, peer) ?? true);
    return isUsable ? instance : "not-usable";
  }

  refuse(peer: Peer, id: number, reason: FoliageRefusal): void {
    this.refusals[reason].add();
    if (reason === "gone") this.tellFelled(peer, id);
    peer.send(this.forest.definition.messages.refused, { ...addressOf(id), reason });
  }
}
