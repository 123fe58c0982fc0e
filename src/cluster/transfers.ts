import type { Handle } from "../store/handle.ts";
import type { ZoneContext } from "./context.ts";

const TIMEOUT_SECONDS = 5;
const MOST_WAITING = 4096;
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
    if (this.waiting.size >= MOST_WAITING) throw new RangeError(`transfer: ${MOST_WAITING} are already waiting`);
    const singleton = entities.find(({ isCopy, _type }) => isCopy && _type.definition.kind === "singleton");
    if (singleton)
      throw new TypeError(`transfer: ${singleton._type.name} never leaves its zone; change it with server.errand`);
    const transfer = { entities, run, fail, sinceTick: this.context.server.tick };
    this.waiting.add(transfer);
    this.ask(transfer);
  }

  /** Whether an entity must not go home yet. */
  isNeeded(entity: Handle): boolean {
    return this.context.server.time < (this.staysUntil.get(entity) ?? 0) || this.oldestNeed(entity) < Infinity;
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
      this.waiting.delete(transfer);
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
      else if ((tick - transfer.sinceTick) % ASK_EVERY_TICKS === 0) this.ask(transfer);
    }
  }

  close(): void {
    for (const transfer of this.waiting) this.drop(transfer, "the zone has closed");
  }

  private drop(transfer: Waiting, why: string): void {
    this.waiting.delete(transfer);
    transfer.fail(new Error(`transfer: ${why}`));
  }

  private ask({ entities, sinceTick }: Waiting): void {
    const { zone, notes } = this.context;
    for (const entity of entities) {
      if (entity.isCopy)
        notes.send(zone.ownerOf(entity as never), "borrow", { name: zone.nameOf(entity as never), sinceTick });
    }
  }

  private oldestNeed(entity: Handle): number {
    for (const { entities, sinceTick } of this.waiting) if (entities.includes(entity)) return sinceTick;
    return Infinity;
  }
}

type Claimant = Pick<Loan, "zone" | "sinceTick">;

function goesFirst(a: Claimant, b: Claimant): boolean {
  return a.sinceTick < b.sinceTick || (a.sinceTick === b.sinceTick && a.zone < b.zone);
}
