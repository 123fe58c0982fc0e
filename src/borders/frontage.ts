import { BitReader } from "../core/bit-stream.ts";
import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import { MalformedError } from "../core/errors.ts";
import { hashText } from "../core/hash.ts";
import type { Unsubscribe } from "../core/hooks.ts";
import type { Vec3 } from "../core/vectors.ts";
import type { Transport } from "../link/transport.ts";
import type { SavedValue } from "../saves/format.ts";
import { type Names, namesOf } from "../saves/names.ts";
import { RowMarks } from "../saves/row-marks.ts";
import type { Server } from "../server/server.ts";
import type { Borders, Errand } from "../server/zone/borders.ts";
import { Handle } from "../store/handle.ts";
import type { Page } from "../store/page.ts";
import type { Store } from "../store/store.ts";
import type { Bus } from "./bus.ts";
import { Commands } from "./commands.ts";
import { Copies, GRACE_SECONDS } from "./copies.ts";
import { Courier } from "./courier.ts";
import { Custody } from "./custody.ts";
import { Events } from "./events.ts";
import { Feed } from "./feed.ts";
import { Intake } from "./intake.ts";
import { HUB, Interest } from "./interest.ts";
import { Line } from "./line.ts";
import { type Host, Neighbour } from "./neighbour.ts";
import type { Note } from "./notes.ts";
import { Post } from "./post.ts";
import { Sets } from "./sets.ts";
import { isGiven } from "./ties.ts";
import { Visitors } from "./visitors.ts";
import type { ZoneMap } from "./zone-map.ts";

export interface BorderSettings {
  readonly map: ZoneMap;
  readonly own: number;
  readonly bus: Bus;
  readonly epoch: number;
  readonly overhangMetres: number;
  readonly reachMetres: number;
  readonly patienceSeconds: number;
  readonly owners: ReadonlyMap<string, string>;
}

const VISITOR_SWEEP_SECONDS = 30;

const reader = new BitReader();

/** Puts together all that a zone does at its borders, and does it at the right moments of the server's tick. */
export class Frontage implements Borders, Host {
  readonly server: Server;
  readonly names: Names;
  readonly copies: Copies;
  readonly custody: Custody;
  readonly events: Events;
  readonly commands: Commands;
  readonly sets: Sets;
  readonly post: Post;
  readonly interest: Interest;
  readonly visitors: Visitors;
  readonly courier: Courier;
  /** Rows in which a reference may have changed. */
  private readonly relinked = new RowMarks();
  private readonly mismatched = new Set<number>();
  private stopListening: Unsubscribe | undefined;
  private readonly store: Store;
  private readonly hash: number;

  constructor(server: Server, settings: BorderSettings) {
    const { map, own, bus, epoch, patienceSeconds } = settings;
    const { replication, game } = server;
    const names = namesOf(server);
    const { identities } = names;
    this.server = server;
    this.store = replication.store;
    this.names = names;
    names.coverAll();
    const interest = new Interest(map, own, replication, settings.overhangMetres, settings.reachMetres);
    const post = new Post(own, this.store, identities);
    this.interest = interest;
    this.post = post;
    this.events = new Events(server, identities, interest, post, epoch);
    const visitors = new Visitors(server, this.events, own, epoch);
    const listener = {
      changed: (...change: Parameters<Custody["copyChanged"]>) => this.custody.copyChanged(...change),
      isZone: (zone: number) => Number.isInteger(zone) && zone in map.names,
      isSilent: (zone: number) => post.neighbours.has(zone) && !this.hears(zone),
    };
    const copies = new Copies(server, names, visitors, listener, own, patienceSeconds);
    this.visitors = visitors;
    this.copies = copies;
    this.custody = new Custody(server, { names, interest, copies, visitors, post, patienceSeconds }, settings.owners);
    this.courier = new Courier(server, { identities, copies, post, own, patienceSeconds }, (job) =>
      job.kind === "command" ? this.commands.run(job) : this.run(job.errand, job.payload, job.to.name, false),
    );
    this.commands = new Commands(server, identities, visitors, this.courier, post);
    this.sets = new Sets(server, interest, post);
    this.hash = hashText(
      JSON.stringify([game.hash, server.settings.tickRate, map.names, map.extents, interest.linkMetres]),
    );
    for (const zone of interest.linked) {
      const line = new Line({ ownIndex: own, epoch, hash: this.hash, patienceSeconds }, (message) => {
        if (this.stopListening !== undefined) bus.send(map.names[zone], message);
      });
      post.neighbours.set(zone, new Neighbour(this, zone, line));
    }
    this.store.tagAt = (slot) => this.tagAt(slot);
    this.store.readers.push({ written: (page, rows) => this.written(page, rows), despawned() {} });
    server.every(VISITOR_SWEEP_SECONDS, () => visitors.sweep());
    this.stopListening = bus.listen((message) => this.receive(message));
    server.onClose(() => this.leave());
  }

  leave(): void {
    this.stopListening?.();
    this.stopListening = undefined;
  }

  /** Whether a linked zone is keeping up with this one. */
  hears(zone: number): boolean {
    return this.post.neighbours.get(zone)?.isHeard === true;
  }

  owns(x: number, z: number): boolean {
    return this.interest.map.indexAt(x, z) === this.interest.own;
  }

  get name(): string {
    return this.interest.map.names[this.interest.own];
  }

  reclaim(names: readonly string[], load: () => void): void {
    for (const name of names) {
      const entity = this.names.identities.find(name);
      if (entity?.isCopy && !isGiven(entity)) this.copies.bury(name, this.copies.byEntity.get(entity)?.term ?? 0);
    }
    this.custody.adopt(names, this.server.tick, load);
  }

  get ownsWorld(): boolean {
    return this.interest.own === HUB;
  }

  beforeTick(): void {
    for (const neighbour of this.post.neighbours.values()) neighbour.receive();
    this.copies.expire();
    this.copies.settle();
    this.custody.expire();
    this.commands.expire();
    this.courier.retry();
  }

  afterCapture(): void {
    const { store } = this;
    const { changes } = this.server.replication;
    const isPeersTurn = this.server.tick % changes.reviewTicks === 0;
    const edited = [this.custody.changed, store.reconfigured, store.retimed, store.ownership.transferred];
    for (const { feed } of this.post.neighbours.values()) {
      if (feed === undefined) continue;
      for (const { items, length } of [changes.toReview, changes.spawned]) {
        for (let i = 0; i < length; i++) {
          const page = store.pages[items[i] >>> 5];
          if (page.main === page) feed.review(page.handles[items[i] & 31] as Handle);
        }
      }
      for (const entities of edited)
        if (entities.size > 0) for (const entity of entities.keys()) if (entity.alive) feed.redescribe(entity);
      if (isPeersTurn) for (const peer of this.server.peers) feed.reviewPeer(peer);
    }
    if (this.custody.changed.size > 0) this.custody.changed.clear();
  }

  afterTick(): void {
    this.relinked.drain((index, rows) => {
      for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
        const entity = this.store.pages[index].handles[lowestBit(rest)];
        if (entity !== undefined) for (const { feed } of this.post.neighbours.values()) feed?.nameReferences(entity);
      }
    });
    this.sets.flush();
    for (const neighbour of this.post.neighbours.values()) neighbour.flush();
  }

  sendErrand(
    { name, payload: field }: Errand,
    to: Handle | { x: number; z: number } | undefined,
    payload: unknown,
  ): void {
    const zone = to === undefined || to instanceof Handle ? HUB : this.interest.map.indexAt(to.x, to.z);
    const destination = to instanceof Handle ? this.courier.destinationOf(to) : { zone };
    this.courier.take({ kind: "errand", to: destination, errand: name, payload: this.post.pack(field, payload, name) });
  }

  sendBulletin(
    { name, payload: field }: Errand,
    about: Handle | { near: Vec3; radius: number },
    payload: unknown,
  ): void {
    const isEntity = about instanceof Handle;
    const zones = isEntity
      ? this.interest.zonesWanting(about)
      : this.interest.zonesAround(about.radius, about.near.x, about.near.z);
    if (zones.length === 0) return;
    const subject = isEntity ? this.names.identities.nameAt(about._slot) : undefined;
    this.post.send(zones, {
      kind: "bulletin",
      bulletin: name,
      about: subject,
      payload: this.post.pack(field, payload, name),
    });
  }

  openFeed(zone: number, transport: Transport): Feed {
    return new Feed(this.server, this.names, this.custody, zone, transport);
  }

  openIntake(zone: number, transport: Transport): Intake {
    return new Intake(this.server.game, zone, transport, this.copies);
  }

  opened(neighbour: Neighbour): void {
    this.server.logger.info({ zone: this.interest.map.names[neighbour.zone] }, "linked with a zone");
    this.custody.opened(neighbour);
    this.sets.opened(neighbour);
    this.courier.opened(neighbour);
  }

  closed({ zone }: Neighbour, hasTimedOut: boolean): void {
    const fields = { zone: this.interest.map.names[zone] };
    if (hasTimedOut) {
      this.server.logger.warn(fields, "lost the link with a zone");
      this.copies.hurry(zone, 0);
    } else {
      this.server.logger.info(fields, "a zone has started its link afresh");
    }
  }

  entitiesApplied(): void {
    this.copies.settle();
  }

  handle(note: Note, from: Neighbour): void {
    if (note.kind === "relay") this.post.send(note.zones, note.note);
    else if (note.kind === "errand" || note.kind === "command") this.courier.take(note);
    else if (note.kind === "leaving") this.courier.holdFor(from);
    else if (note.kind === "holding") from.isHolding = true;
    else if (note.kind === "bulletin") this.run(note.bulletin, note.payload, note.about, true);
    else if (note.kind === "answer") this.commands.receive(note);
    else if (note.kind === "event") this.events.receive(note, this.visitors);
    else if (note.kind === "kick") this.visitors.resident(note.peer)?.kick(note.message);
    else if (note.kind === "gone") this.copies.bury(note.name, note.term);
    else if (note.kind === "entries") this.sets.receive(note, from);
    else if (note.kind === "all-entries") this.sets.completed(from);
    else if (note.kind === "all-entities") this.copies.hurry(from.zone, GRACE_SECONDS);
  }

  /** Runs an errand on an original, or a bulletin on a copy. */
  private run(name: string, payload: SavedValue, subject: string | undefined, isCopy: boolean): void {
    this.server.guard(`errand(${name})`, () => {
      const errand = this.server.errands.get(name);
      if (errand === undefined) throw new Error("Another zone has this errand, but this one's set-up has not added it");
      const entity = subject === undefined ? undefined : this.names.identities.find(subject);
      if (subject !== undefined && entity?.isCopy !== isCopy) return undefined;
      return errand.handler(this.post.unpack(errand.payload, payload, name), entity);
    });
  }

  private receive(message: Uint8Array): void {
    try {
      const zone = reader.load(message).read(16);
      if ((reader.read(32) | 0) === (this.hash | 0)) {
        this.mismatched.delete(zone);
        this.post.neighbours.get(zone)?.line.receive(reader);
      } else if (this.mismatched.size < this.mismatched.add(zone).size) {
        const fields = { zone: this.interest.map.names[zone] };
        this.server.logger.error(fields, "a zone has other definitions, zones, reach or tick rate, and is not linked");
      }
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
    }
  }

  private written(page: Page, rows: number): void {
    if (this.names.references.columns[page.type.index].length > 0)
      this.relinked.add(page.main.index, rows & page.revalued);
  }

  private tagAt(slot: number): number {
    const page = this.store.pages[slot >>> 5];
    if (page.main !== page || isGiven(page.handles[slot & 31] as Handle)) return 0;
    const name = this.names.identities.nameAt(slot);
    return (hashText(name) >>> 0) * 2 ** 16 + (hashText(`${name}${name}`) >>> 16) || 1;
  }
}
