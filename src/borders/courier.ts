import { retain } from "../core/arrays.ts";
import type { Identities } from "../saves/identities.ts";
import type { Counter } from "../server/monitor/measures.ts";
import type { Server } from "../server/server.ts";
import type { Handle } from "../store/handle.ts";
import type { Copies } from "./copies.ts";
import type { Copy } from "./copy.ts";
import type { CommandNote, Destination, ErrandNote } from "./notes.ts";
import type { Post } from "./post.ts";

type Job = ErrandNote | CommandNote;

const MOST_WAITING = 16_384;

/**
 * Takes an errand or a command to the zone that owns its entity, and runs it there. A job is only ever in one place, so it
 * runs at most once. It follows an entity that has moved on, and waits for one that has not arrived or a link that is down.
 */
export class Courier {
  private readonly waiting: { readonly job: Job; readonly until: number }[] = [];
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
    if (this.waiting.length < MOST_WAITING) this.waiting.push({ job, until: this.server.time + this.patienceSeconds });
    else this.dropped.add();
  }

  retry(): void {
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
      return this.post.send([copy.zone], { ...job, to: this.destinationOf(entity as Handle) });
    }
    if (entity === undefined && to.zone !== this.own) return this.post.send([to.zone], job);
    const isComing = to.name !== undefined && to.isAhead && this.copies.termAtDeath(to.name) === undefined;
    if (entity === undefined && isComing) return false;
    this.run(job);
    return true;
  }
}
