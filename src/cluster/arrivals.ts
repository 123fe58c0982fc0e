import { unpackCargo } from "../borders/cargo.ts";
import type { PeerAddress } from "../borders/notes.ts";
import { whenDone } from "../saves/storage/storage.ts";
import type { Peer } from "../server/peer.ts";
import type { Handle } from "../store/handle.ts";
import type { ZoneContext } from "./context.ts";
import type { NoteKinds } from "./notes.ts";
import { type Parcel, readParcel } from "./parcel.ts";
import type { Reception } from "./reception.ts";
import type { Registry } from "./registry.ts";

/** The database is asked this often even without a nudge, which may have been lost. */
const POLL_SECONDS = 0.5;
/** How long a parcel waits for its players' clients, before they count as having left. */
const CLIENT_WAIT_SECONDS = 8;
/** For how long after it was packed a parcel is taken from a nudge, and so how long it is remembered once opened. */
const NUDGE_SECONDS = 2;

type Listed = Awaited<ReturnType<Registry["readParcels"]>>;

/** Opens the parcels that other zones commit, each exactly once. */
export class Arrivals {
  /** Those that have been read, and wait for their clients or their tick. */
  private readonly held = new Map<string, { readonly parcel: Parcel; untilSeconds: number }>();
  private readonly heldNames = new Set<string>();
  /** Those that have been opened, for as long as the database lists them or a nudge could bring them again. */
  private readonly opened = new Map<string, Parcel["tick"]>();
  private reading: "no" | "yes" | "and again" = "no";
  private readAtSeconds = -Infinity;
  private readonly context: ZoneContext;
  private readonly reception: Reception;
  private readonly onArrived: (entities: readonly Handle[]) => void;

  constructor(context: ZoneContext, reception: Reception, onArrived: (entities: readonly Handle[]) => void) {
    const { notes } = context;
    this.context = context;
    this.reception = reception;
    this.onArrived = onArrived;
    context.zone.frontage.courier.isAtDoor = (name) => this.heldNames.has(name);
    notes.on("nudge", (nudge) => this.isOpenedBy(nudge) || this.read());
  }

  afterTick(): void {
    const { server, post } = this.context;
    if (server.time - this.readAtSeconds >= POLL_SECONDS) {
      // Until then a parcel is as safe where it is, so an arrival is not worth a save of its own.
      if (post.hasOpened) this.context.commit();
      this.read();
    }
    this.openHeld();
  }

  /** Whether these parcels have been opened. Any that waits for a client stops waiting, as its player is logging in afresh. */
  hasOpened(ids: readonly string[]): boolean {
    for (const id of ids) {
      const held = this.held.get(id);
      if (held !== undefined) held.untilSeconds = -Infinity;
    }
    return ids.every((id) => this.opened.has(id));
  }

  /**
   * Takes the parcels that were waiting when the zone was loaded. Throws if their records cannot be mapped. One may be why
   * the last process failed, so of those with records, only those whose clients come are unpacked.
   */
  start(listed: Listed): void {
    this.hold(listed);
    for (const { parcel } of this.held.values()) this.context.save.world.check(parcel.rows);
    this.openHeld(false);
  }

  private hold(listed: Listed): void {
    const untilSeconds = this.context.server.time + CLIENT_WAIT_SECONDS;
    for (const { id, data } of listed) {
      if (data === null || this.held.has(id) || this.opened.has(id)) continue;
      const parcel = readParcel(id, data);
      for (const peer of parcel.peers) this.reception.expect(peer.key, peer, peer.key);
      for (const { name } of parcel.cargo) this.heldNames.add(name);
      this.held.set(id, { parcel, untilSeconds });
    }
  }

  /**
   * Opens a parcel straight from its nudge, which the bus may repeat at any time, if it cannot have been opened before: not
   * by an earlier process, since this one had the zone before the commit, nor by this one, which would still remember.
   */
  private isOpenedBy({ id, data }: NoteKinds["nudge"]): boolean {
    if (data !== undefined && !this.opened.has(id)) {
      const parcel = readParcel(id, data);
      const isNew = parcel.epoch === this.context.registry.epoch && this.isRecent(parcel.tick);
      // Its owner may be in an earlier one, whose nudge was lost.
      if (isNew && this.hasOwnersOf(parcel)) this.take([{ id, data }]);
    }
    return this.opened.has(id);
  }

  private isRecent(tick: number): boolean {
    const { server } = this.context;
    return server.tick - tick <= NUDGE_SECONDS * server.settings.tickRate;
  }

  private take(listed: Listed): void {
    this.failZoneIfThrown(() => this.hold(listed));
    this.openHeld();
  }

  /** Nothing of a parcel may be lost, so the next process to have the zone tries again. */
  private failZoneIfThrown(work: () => void): void {
    const { server, post } = this.context;
    try {
      work();
    } catch (error) {
      post.shut();
      server.errors.report(error, "opening a handoff");
      server.close("The zone failed", { restart: true });
    }
  }

  /** One read at a time: an answer that came out of order could list a parcel that has been forgotten. */
  private read(): void {
    const { server, registry } = this.context;
    if (this.reading !== "no") {
      this.reading = "and again";
      return;
    }
    this.reading = "yes";
    this.readAtSeconds = server.time;
    const finish = (): void => {
      const isWantedAgain = this.reading === "and again";
      this.reading = "no";
      if (isWantedAgain) this.read();
    };
    const old = [...this.opened].filter(([, tick]) => !this.isRecent(tick));
    const succeed = (listed: Listed): void => {
      const ids = new Set(listed.map(({ id }) => id));
      for (const [id] of old) if (!ids.has(id)) this.opened.delete(id);
      this.take(listed);
      finish();
    };
    // The lease reports a database that is away.
    whenDone(() => registry.readParcels([...this.held.keys(), ...this.opened.keys()]), succeed, finish);
  }

  private openHeld(mayUnpack = true): void {
    const { server, crossings, post, zone, definitions } = this.context;
    if (server.closed || post.isLeaving || this.held.size === 0) return;
    for (const [id, { parcel, untilSeconds }] of this.held) {
      const fits = parcel.definitions === definitions;
      const isComplete = parcel.peers.every(({ key }) => crossings.stateOf(key) === "ready");
      // A zone that is behind would run the parcel's last ticks a second time.
      const isEarly = mayUnpack && server.tick < parcel.tick;
      if (fits && (isEarly || !isComplete) && server.time <= untilSeconds) continue;
      const isWhole = fits && isComplete && this.hasOwnersOf(parcel);
      this.held.delete(id);
      for (const { name } of parcel.cargo) this.heldNames.delete(name);
      this.opened.set(id, parcel.tick);
      // A command goes by its number, which other definitions may not share.
      const jobs = parcel.jobs?.filter(({ kind }) => fits || kind === "errand") ?? [];
      // Only once the parcel is gone, since a job cannot be taken back from another zone if this one dies.
      post.markOpened(id, () => {
        for (const job of jobs) server.guard("opening a handoff", () => zone.frontage.courier.take(job));
      });
      post.move(() => {
        const hasStakes = parcel.rows.length + parcel.peers.length > 0;
        if (isWhole && !hasStakes) server.guard("opening a handoff", () => this.unpack(parcel));
        else this.failZoneIfThrown(() => (isWhole && mayUnpack ? this.unpack(parcel) : this.shelve(parcel)));
      });
      if (jobs.length > 0) this.context.commit();
      if (server.closed) return;
    }
  }

  private resident(address: PeerAddress): Peer | undefined {
    const { server, zone } = this.context;
    const { account } = address;
    return (
      zone.frontage.visitors.resident(address) ??
      server.peers.find((peer) => account !== undefined && peer.account === account)
    );
  }

  /** Whether the owners that do not come with it are here. */
  private hasOwnersOf({ cargo, owners }: Parcel): boolean {
    const names = new Set(cargo.map(({ name }) => name));
    return (
      cargo.every(({ owner }) => typeof owner !== "string" || names.has(owner) || this.context.zone.find(owner)) &&
      owners.every((owner) => owner === null || typeof owner !== "object" || this.resident(owner))
    );
  }

  private unpack({ cargo, owners, peers, term }: Parcel): void {
    const { zone, crossings } = this.context;
    let arrived: Handle[] = [];
    crossings.arrive(peers, (present) => {
      const found = owners.map((it) =>
        it === null ? undefined : typeof it === "number" ? present[it] : this.resident(it),
      );
      arrived = unpackCargo(zone, cargo, term, found);
    });
    this.onArrived(arrived);
  }

  /** Keeps only what is saved: the players' as if they had left, and the rest as if it were being loaded. */
  private shelve({ rows, peers }: Parcel): void {
    const { crossings, save } = this.context;
    const rowsOf = (account: string | null): Parcel["rows"] => rows.filter((row) => row.account === account);
    save.world.keep(rows.filter(({ account }) => account !== null));
    for (const { key, identity } of peers) {
      crossings.dismiss(key);
      if (identity.account !== undefined) save.keep(identity.account, rowsOf(identity.account));
    }
    save.world.load(rowsOf(null));
  }
}
