import type { Handle } from "../store/handle.ts";
import type { ZoneContext } from "./context.ts";

const TIMEOUT_SECONDS = 5;
const MAX_WAITING = 4096;
/** For each of the zone's own entities, so that one player's commands cannot take all the places. */
const MAX_WAITING_EACH = 64;
const ASK_EVERY_TICKS = 3;
/** A request to borrow lapses this long after its last repeat. */
const LOAN_SECONDS = 0.5;
/** What was borrowed stays this long, since a player who takes one thing is likely to take another. */
const STAY_SECONDS = 1;

interface Waiting {
  readonly entities: readonly Handle[];
  readonly sinceTick: number;
  run(): void;
  fail(error: Error): void;
}

interface Loan {
  readonly zone: string;
  readonly sinceTick: number;
  readonly untilSeconds: number;
}

/** Brings all the entities of an exchange into one zone, so that one save commits every side of it. */
export class Transfers {
  private readonly waiting = new Set<Waiting>();
  /** By entity: those of them that need it, oldest first. */
  private readonly needs = new Map<Handle, Set<Waiting>>();
  private readonly loans = new Map<Handle, Loan>();
  private readonly staysUntil = new WeakMap<Handle, number>();
  private readonly context: ZoneContext;

  constructor(context: ZoneContext) {
    this.context = context;
    context.notes.on("borrow", ({ name, sinceTick }, zone) => {
      const entity = context.save.world.changes.identities.find(name);
      const loan = { zone, sinceTick, untilSeconds: context.server.time + LOAN_SECONDS };
      const other = entity && this.loans.get(entity);
      if (
        entity !== undefined &&
        !entity.isCopy &&
        (other === undefined || other.zone === zone || goesFirst(loan, other))
      )
        this.loans.set(entity, loan);
    });
  }

  /** Calls `run` once no entity is a copy, or else `fail`. */
  gather(entities: readonly Handle[], run: Waiting["run"], fail: Waiting["fail"]): void {
    if (this.waiting.size >= MAX_WAITING) throw new RangeError(`transfer: ${MAX_WAITING} are already waiting`);
    const singleton = entities.find(({ isCopy, _type }) => isCopy && _type.definition.kind === "singleton");
    if (singleton)
      throw new TypeError(`transfer: ${singleton._type.name} never leaves its zone; change it with server.errand`);
    const busy = entities.find((entity) => !entity.isCopy && (this.needs.get(entity)?.size ?? 0) >= MAX_WAITING_EACH);
    if (busy) throw new RangeError(`transfer: ${MAX_WAITING_EACH} are already waiting with this ${busy._type.name}`);
    const transfer = { entities, run, fail, sinceTick: this.context.server.tick };
    this.waiting.add(transfer);
    for (const entity of entities) {
      const others = this.needs.get(entity);
      this.needs.set(entity, (others ?? new Set<Waiting>()).add(transfer));
      if (others === undefined) this.ask(entity);
    }
  }

  /** Whether an entity must not go home yet. */
  isNeeded(entity: Handle): boolean {
    return this.context.server.time < (this.staysUntil.get(entity) ?? 0) || this.needs.has(entity);
  }

  /** The entities that other zones want, unless a transfer here has waited longer. That order keeps two from waiting on each other. */
  *loansDue(): Iterable<[Handle, string]> {
    const { server, registry } = this.context;
    for (const [entity, loan] of this.loans) {
      if (!entity.alive || entity.isCopy || server.time > loan.untilSeconds) this.loans.delete(entity);
      else if (goesFirst(loan, { zone: registry.zone, sinceTick: this.oldestNeed(entity) })) yield [entity, loan.zone];
    }
  }

  /** Runs those whose entities have all come. */
  runReady(): void {
    const { server } = this.context;
    for (const transfer of this.waiting) {
      const { entities } = transfer;
      const gone = entities.find(({ alive }) => !alive);
      if (gone === undefined && entities.some(({ isCopy }) => isCopy)) continue;
      this.remove(transfer);
      for (const entity of entities) this.staysUntil.set(entity, server.time + STAY_SECONDS);
      if (gone === undefined) transfer.run();
      else transfer.fail(new Error(`transfer: the ${gone._type.name} has gone`));
    }
  }

  afterTick(): void {
    const { tick, settings } = this.context.server;
    this.runReady();
    for (const transfer of this.waiting) {
      if (tick - transfer.sinceTick > TIMEOUT_SECONDS * settings.tickRate)
        this.drop(transfer, `another zone did not hand its entity over within ${TIMEOUT_SECONDS} s`);
    }
    if (tick % ASK_EVERY_TICKS === 0) for (const entity of this.needs.keys()) this.ask(entity);
  }

  close(): void {
    for (const transfer of this.waiting) this.drop(transfer, "the zone has closed");
  }

  private drop(transfer: Waiting, why: string): void {
    this.remove(transfer);
    transfer.fail(new Error(`transfer: ${why}`));
  }

  private remove(transfer: Waiting): void {
    this.waiting.delete(transfer);
    for (const entity of transfer.entities) {
      const needs = this.needs.get(entity);
      if (needs?.delete(transfer) && needs.size === 0) this.needs.delete(entity);
    }
  }

  private ask(entity: Handle): void {
    const { zone, notes } = this.context;
    if (!entity.alive || !entity.isCopy) return;
    const note = { name: zone.nameOf(entity as never), sinceTick: this.oldestNeed(entity) };
    notes.send(zone.ownerOf(entity as never), "borrow", note);
  }

  private oldestNeed(entity: Handle): number {
    const [oldest] = this.needs.get(entity) ?? [];
    return oldest?.sinceTick ?? Infinity;
  }
}

type Claimant = Pick<Loan, "zone" | "sinceTick">;

function goesFirst(a: Claimant, b: Claimant): boolean {
  return a.sinceTick < b.sinceTick || (a.sinceTick === b.sinceTick && a.zone < b.zone);
}
