import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import type { Game } from "../schema/game.ts";
import type { Column } from "../schema/part.ts";
import { Referrers } from "../schema/referrers.ts";
import { Net } from "../server/net.ts";
import type { Handle } from "../store/handle.ts";
import type { Page } from "../store/page.ts";
import type { Store } from "../store/store.ts";
import { readColumn, writeColumn } from "./columns.ts";
import type { Identities } from "./identities.ts";
import { RowMarks } from "./row-marks.ts";
import { ValueReader, writeValue } from "./values.ts";

const FEWEST_ABSENT_TO_SWEEP = 1024;

/** Keeps saved references to entities that are absent, and points them at those entities when they come back. */
export class References {
  /** By type: the saved columns that can hold references. */
  columns: readonly (readonly Column[])[];
  /** The id of an entity's instigator, while that is absent. */
  readonly absentInstigators = new Map<Handle, number>();
  private readonly referrers: Referrers<Handle>;
  /** The index is only brought up to date when a player comes or goes. */
  private readonly unindexed = new RowMarks();
  private sweepAtSize = FEWEST_ABSENT_TO_SWEEP;
  private readonly store: Store;
  private readonly identities: Identities;
  private readonly game: Game;

  constructor(game: Game, store: Store, identities: Identities) {
    this.game = game;
    this.store = store;
    this.identities = identities;
    this.referrers = new Referrers(store);
    this.columns = game.entityTypes.map(({ saved = [] }) => saved.filter(({ field }) => field.holdsEntities));
  }

  /** Keeps the references that are not saved too. */
  coverAll(): void {
    this.columns = this.game.entityTypes.map((type) =>
      [...type.columns.values()].filter(({ field }) => field.holdsEntities),
    );
  }

  written(page: Page, rows: number): void {
    if (this.columns[page.type.index].length > 0)
      this.unindexed.add(page.main.index, rows & (page.revalued | page.fresh));
  }

  despawned(entity: Handle): void {
    this.referrers.forget(entity);
    this.absentInstigators.delete(entity);
  }

  awaitInstigator(entity: Handle, id: number): void {
    this.absentInstigators.set(entity, id);
    this.unindexed.add(entity._page.index, 1 << entity._row);
  }

  /** The entity is about to despawn, but will be back. */
  leaving(entity: Handle): void {
    this.identities.markAbsent(entity.id, this.identities.nameAt(entity._slot));
    for (const instigated of entity._page.overridesOf(entity._row)?.instigated ?? [])
      this.awaitInstigator(instigated, entity.id);
  }

  /** `standIns` are the ids that stood for entities which have now come. */
  arrived(standIns: readonly number[]): void {
    this.index();
    for (const holder of new Set(standIns.flatMap((id) => [...this.referrers.of(id)])))
      this.store.editCopies(() => this.relink(holder));
    for (const id of standIns) this.identities.forgetAbsent(id);
    this.sweep();
  }

  /** Writing a value by name and reading it again gives it today's ids. */
  private relink(holder: Handle): void {
    const { identities } = this;
    const reader = new ValueReader(identities);
    for (const column of this.columns[holder._type.index]) {
      const { field, path } = column;
      writeColumn(holder, column, reader.read(field, writeValue(field, readColumn(holder, column), identities), path));
    }
    const instigator = identities.find(identities.absent.get(this.absentInstigators.get(holder) ?? 0) ?? "");
    if (instigator !== undefined) new Net(holder).instigator = instigator as never;
    // The game did not make this change, so it cannot know to flush it.
    if (((holder._page.restrained | holder._page.placed) >>> holder._row) & 1) new Net(holder).forceUpdate();
  }

  private index(): void {
    this.store.settle();
    this.unindexed.drain((page, rows) => {
      const { handles, type } = this.store.pages[page];
      for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
        const holder = handles[lowestBit(rest)];
        if (holder === undefined) continue;
        this.referrers.track(holder, (scope) => {
          for (const column of this.columns[type.index]) column.field.expose(readColumn(holder, column), scope);
          if (this.absentInstigators.has(holder)) scope.find(this.absentInstigators.get(holder) as number, undefined);
        });
      }
    });
  }

  /** Forgets the absent entities that nothing here refers to, so that memory does not grow with every player ever seen. */
  private sweep(): void {
    const { absent } = this.identities;
    if (absent.size < this.sweepAtSize) return;
    this.index();
    for (const id of absent.keys()) if (this.referrers.of(id).size === 0) this.identities.forgetAbsent(id);
    this.sweepAtSize = Math.max(FEWEST_ABSENT_TO_SWEEP, 2 * absent.size);
  }
}
