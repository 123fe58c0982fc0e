import { retain } from "../core/arrays.ts";
import type { Identities } from "../saves/identities.ts";
import type { Counter } from "../server/monitor/measures.ts";
import type { Server } from "../server/server.ts";
import type { Handle } from "../store/handle.ts";
import type { Copies } from "./copies.ts";
import type { Copy } from "./copy.ts";
import { HUB } from "./interest.ts";
import type { Neighbour } from "./neighbour.ts";
import type { Destination, Job } from "./notes.ts";
import type { Post } from "./post.ts";

const MAX_WAITING = 16_384;
/** An errand outwaits the longest lease, and so a dead zone's takeover. A command that late would only surprise its sender. */
const ERRAND_SECONDS = 360;

/**
 * Takes an errand or a command to the zone that owns its entity, and runs it there. A job is only ever in one place, so it
 * runs at most once. It follows an entity that has moved on, and waits for one that has not arrived or a link that is down.
 */
export class Courier {
  /** Whether an entity of this name has reached the zone, and waits to be let in. */
  isAtDoor = (_name: string): boolean => false;
  private readonly waiting: { readonly job: Job; readonly until: number }[] = [];
  /** The neighbours that are sent jobs. One is only added just before a retry, so that no job overtakes those that wait. */
  private readonly reachable = new Set<Neighbour>();
  private isLeaving = false;
  private readonly dropped: Counter;
  private readonly server: Server;
  private readonly identities: Identities;
  private readonly copies: Copies;
  private readonly post: Post;
  private readonly own: number;
  private readonly patienceSeconds: number;
  private readonly run: (job: Job) => void;

  constructor(
    server: Server,
    parts: { identities: Identities; copies: Copies; post: Post; own: number; patienceSeconds: number },
    run: (job: Job) => void,
  ) {
    this.server = server;
    this.identities = parts.identities;
    this.copies = parts.copies;
    this.post = parts.post;
    this.own = parts.own;
    this.patienceSeconds = parts.patienceSeconds;
    this.run = run;
    this.dropped = server.monitor.counter("errands_dropped", "Errands and commands whose zone could not be reached");
  }

  destinationOf(entity: Handle): Destination {
    const { name, zone, term, formerTerm } = this.copies.byEntity.get(entity) as Copy;
    return { name, zone, term, isAhead: formerTerm !== undefined };
  }

  /** Takes a job from the game, or from another zone. */
  take(job: Job): void {
    if (this.advance(job)) return;
    const until = this.server.time + (job.kind === "errand" ? ERRAND_SECONDS : this.patienceSeconds);
    if (this.waiting.length < MAX_WAITING) this.waiting.push({ job, until });
    else this.dropped.add();
  }

  /** Before the zone stops: from now on jobs wait at both ends of each link, so that none is on its way when it does. */
  leave(): void {
    this.isLeaving = true;
    this.reachable.clear();
    for (const neighbour of this.post.neighbours.values()) this.opened(neighbour);
  }

  /** Whether, after `leave`, all that was on its way has arrived, as far as the other zones can be heard. */
  get hasLeft(): boolean {
    return [...this.post.neighbours.values()].every(({ isHolding, isHeard }) => isHolding || !isHeard);
  }

  /** Takes out those that wait, for the zone's next process. */
  takeWaiting(): Job[] {
    return this.waiting.splice(0).map(({ job }) => job);
  }

  opened(neighbour: Neighbour): void {
    if (this.isLeaving) neighbour.tell({ kind: "leaving" });
  }

  holdFor(neighbour: Neighbour): void {
    neighbour.isLeaving = true;
    this.reachable.delete(neighbour);
    neighbour.tell({ kind: "holding" });
  }

  retry(): void {
    for (const neighbour of this.post.neighbours.values()) {
      if (neighbour.isHeard && !neighbour.isLeaving && !this.isLeaving) this.reachable.add(neighbour);
      else this.reachable.delete(neighbour);
    }
    if (this.waiting.length === 0) return;
    // A handler may add jobs of its own.
    const jobs = this.waiting.splice(0);
    retain(jobs, ({ job, until }) => {
      if (this.advance(job)) return false;
      if (this.server.time >= until) this.dropped.add();
      return this.server.time < until;
    });
    this.waiting.unshift(...jobs);
  }

  /** Returns false if it has to wait. */
  private advance(job: Job): boolean {
    const { to } = job;
    const entity = to.name === undefined ? undefined : this.identities.find(to.name);
    const copy = entity && this.copies.byEntity.get(entity);
    if (to.name !== undefined && copy !== undefined) {
      // A copy that knows no better than the sender did is of an entity that is on its way here.
      if (to.zone === this.own && copy.term <= to.term) return false;
      return this.send(copy.term < to.term ? job : { ...job, to: this.destinationOf(entity as Handle) });
    }
    if (entity === undefined && to.zone !== this.own) return this.send(job);
    if (entity === undefined && to.name !== undefined) {
      if ((to.isAhead && this.copies.termAtDeath(to.name) === undefined) || this.isAtDoor(to.name)) return false;
    }
    this.server.guard("a neighbouring zone's message", () => this.run(job));
    return true;
  }

  /** What is sent to a zone that has died is lost with it, so nothing is once that zone has fallen silent. */
  private send(job: Job): boolean {
    const { neighbours } = this.post;
    const next = neighbours.get(job.to.zone) ?? neighbours.get(HUB);
    return next !== undefined && this.reachable.has(next) && next.tell(job);
  }
}
