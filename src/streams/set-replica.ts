import { setting } from "../core/errors.ts";
import { guarded, Hooks, type Unsubscribe } from "../core/hooks.ts";
import type { Field } from "../schema/field.ts";
import type { Read } from "./definitions.ts";
import type { Incoming } from "./incoming.ts";
import type { FrameBudget, Router } from "./router.ts";
import { BEGIN, CHECK, COMPLETE, PUT, REMOVE, SECTION, type SetRecord } from "./set-records.ts";
import { type Entries, exposed, type SetType, SetView } from "./set-view.ts";
import { beginStep, REPAIR } from "./wire.ts";

export interface MirroredSetHandlers<Key, Value> extends FrameBudget {
  add?(key: Read<Key>, value: Read<Value>, section: number): unknown;
  change?(key: Read<Key>, value: Read<Value>, previous: Read<Value>, section: number): unknown;
  remove?(key: Read<Key>, previous: Read<Value>, section: number): unknown;
  /** The whole of a section has arrived, for the first time or after a repair. */
  complete?(section: number): unknown;
  /** A section's checksum was wrong, and it is being repaired. */
  drift?(section: number): unknown;
}

type Handlers = MirroredSetHandlers<unknown, unknown>;

class Copy {
  readonly entries = new Map<unknown, SetRecord>();
  checksum = 0;
  isComplete = false;
  /** Whether only an earlier server has spoken of it. */
  isFormer = false;
  /** While the whole section is arriving: the keys that it has not named yet. */
  stale = new Set<unknown>();
}

/** A client's read-only copy of one section of a mirrored set. */
export class MirroredSetView<Key = unknown, Value = unknown> extends SetView<Key, Value> {
  private readonly copies: ReadonlyMap<number, Copy>;

  /** @internal */
  constructor(type: SetType, section: number, copies: ReadonlyMap<number, Copy>) {
    super(type, section);
    this.copies = copies;
  }

  /** Whether the whole section has arrived. Until then, a missing key may just not have come yet. */
  get complete(): boolean {
    return this.copies.get(this.section)?.isComplete ?? false;
  }

  /** @internal */
  protected get stored(): Entries | undefined {
    return this.copies.get(this.section)?.entries;
  }
}

/** Applies a mirrored set's stream to a client's copies of its sections. */
export class SetReplica {
  private readonly copies = new Map<number, Copy>();
  private section = 0;
  private readonly hooks: Hooks<[(handlers: Handlers) => unknown]>;
  private readonly budgets = new Set<FrameBudget>();
  private readonly type: SetType;
  private readonly router: Router;

  constructor(type: SetType, router: Router) {
    const { budgets } = this;
    this.type = type;
    this.router = router;
    this.hooks = new Hooks(`onMirroredSet(${type.name})`, router.report);
    router.on(type, {
      record: (record, stream) => this.apply(record as SetRecord, stream),
      get perFrame() {
        return Math.min(...[...budgets].map(({ perFrame = Infinity }) => perFrame));
      },
    });
  }

  view(section: number): MirroredSetView {
    return new MirroredSetView(this.type, section, this.copies);
  }

  on(handlers: Handlers): Unsubscribe {
    const { name, definition } = this.type;
    setting(`${name}: perFrame`, handlers.perFrame, 1, 1, Infinity);
    const unsubscribe = this.hooks.add((call) => call(handlers));
    const catchUp = (call: () => unknown): void => guarded(this.router.report, `onMirroredSet(${name})`, call);
    this.budgets.add(handlers);
    for (const [section, { entries, isComplete }] of this.copies) {
      for (const [key, { value }] of entries)
        catchUp(() => handlers.add?.(exposed(definition.key, key), exposed(definition.value, value), section));
      if (isComplete) catchUp(() => handlers.complete?.(section));
    }
    return () => {
      unsubscribe();
      this.budgets.delete(handlers);
    };
  }

  /** Another server's stream is about to begin. */
  restart(): void {
    for (const copy of this.copies.values()) copy.isFormer = true;
    this.section = 0;
  }

  dropFormer(): void {
    for (const [section, copy] of this.copies) if (copy.isFormer) this.drop(section, copy);
  }

  private apply(record: SetRecord, stream: Incoming): void {
    const { kind, key, number } = record;
    const { section, hooks } = this;
    if (kind === SECTION) {
      this.section = number;
      return;
    }
    const copy = this.copies.get(section) ?? new Copy();
    this.copies.set(section, copy);
    copy.isFormer = false;
    if (kind === PUT || kind === REMOVE) {
      this.put(section, copy, key, kind === PUT ? record : undefined);
    } else if (kind === BEGIN) {
      copy.stale = new Set(copy.entries.keys());
    } else if (kind === COMPLETE) {
      for (const stale of copy.stale) this.put(section, copy, stale, undefined);
      copy.isComplete = true;
      hooks.call((handlers) => handlers.complete?.(section));
    } else if (kind !== CHECK) {
      this.drop(section, copy);
    } else if (number !== copy.checksum) {
      const writer = beginStep(REPAIR, stream.id);
      writer.writeSized(section);
      stream.exchange.answer(writer.view());
      hooks.call((handlers) => handlers.drift?.(section));
    }
  }

  private drop(section: number, copy: Copy): void {
    copy.isComplete = false;
    for (const key of copy.entries.keys()) this.put(section, copy, key, undefined);
    this.copies.delete(section);
  }

  private put(section: number, copy: Copy, stored: unknown, entry: SetRecord | undefined): void {
    const { definition } = this.type;
    const old = copy.entries.get(stored);
    copy.stale.delete(stored);
    copy.checksum = (copy.checksum + (entry?.number ?? 0) - (old?.number ?? 0)) | 0;
    if (entry === undefined) copy.entries.delete(stored);
    else copy.entries.set(stored, entry);
    if (old && entry ? (definition.value as Field).equals(old.value, entry.value) : old === entry) return;
    const key = exposed(definition.key, stored);
    const shown = ({ value }: SetRecord): never => exposed(definition.value, value);
    this.hooks.call((handlers) => {
      if (old && entry) return handlers.change?.(key, shown(entry), shown(old), section);
      return entry
        ? handlers.add?.(key, shown(entry), section)
        : handlers.remove?.(key, shown(old as SetRecord), section);
    });
  }
}
