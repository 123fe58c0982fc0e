import { type Audience, isInitial, isUniversal } from "../../schema/conditions.ts";
import { Handle } from "../../store/handle.ts";
import { relevancyOf } from "../../store/overrides.ts";
import { PAGE_ROWS, type Page } from "../../store/page.ts";
import type { Store } from "../../store/store.ts";
import type { Viewer } from "../sending/viewer.ts";
import type { Rules } from "./rules.ts";
import { NEAR, SEEN, type Sightings } from "./sightings.ts";

/** The rules, in the order that they are tried. A game's own rule has the last word. */
export type Decider =
  | "always"
  | "owned"
  | "view-target"
  | "instigated"
  | "group"
  | "as-owner"
  | "owner-only"
  | "group-only"
  | "attached"
  | "hidden"
  | "distance"
  | "custom";

/** The entity that this one takes its relevancy and its priority from, if it uses its owner's. */
export function patronOf(page: Page, row: number): Handle | undefined {
  if (((page.main.owned >>> row) & 1) === 0 || relevancyOf(page, row) !== "as-owner") return undefined;
  const owner = page.store.ownership.ownerOf(page.handles[row] as Handle);
  return owner instanceof Handle ? owner : undefined;
}

/** The slot that a client must have before it is shown this one, or -1. */
export function leaderOf(page: Page, row: number): number {
  if (page.main !== page) return page.main.index * PAGE_ROWS + row;
  return (patronOf(page, row) ?? page.overridesOf(row)?.parent)?._slot ?? -1;
}

/** Appends the slots of the entities that may take their relevancy from this one. */
export function pushDependants(page: Page, row: number, into: number[]): void {
  if (((page.leading >>> row) & 1) === 0) return;
  for (const entity of page.store.ownership.directlyOwnedBy(page.handles[row] as Handle)) into.push(entity._slot);
  for (const entity of page.overridesOf(row)?.attached ?? []) into.push(entity._slot);
}

/** Whether one slot is relevant to one viewer. What depends on another slot takes that one's last answer. */
export class Relevancy {
  /** What gave the last answer about an entity's main part. */
  decider: Decider = "distance";
  private readonly store: Store;
  private readonly sightings: Sightings;
  private readonly rules: Rules;

  constructor(store: Store, sightings: Sightings, rules: Rules) {
    this.store = store;
    this.sightings = sightings;
    this.rules = rules;
  }

  decide(viewer: Viewer, slot: number): boolean {
    const page = this.store.pages[slot >>> 5];
    if (viewer.border !== undefined) {
      if (page.main === page) return this.answer("custom", viewer.border(page.handles[slot & 31] as Handle));
      return this.sightings.has(SEEN, viewer.index, page.main.index * PAGE_ROWS + (slot & 31));
    }
    const rule = this.rules.byPart[page.part.index];
    const byDefault =
      page.main === page ? this.decideEntity(viewer, page, slot & 31) : this.decidePart(viewer, page, slot & 31);
    if (rule === undefined) return byDefault && !page.part.condition.byRule;
    if (!byDefault && !rule.canReveal) return false;
    const answer = this.rules.ask(rule, viewer.peer, slot, byDefault);
    if (answer !== byDefault) this.decider = "custom";
    return answer;
  }

  /** Whether an entity can be relevant to a viewer that is not near it and has nothing else to do with it. */
  reachesEveryone(page: Page, row: number): boolean {
    const canReveal = this.rules.byPart[page.part.index]?.canReveal === true;
    return (
      canReveal ||
      page.reachOf(row) === Infinity ||
      relevancyOf(page, row) === "always" ||
      ((page.placed >>> row) & 1) === 1
    );
  }

  /** Whether only those near an entity, its owner, its viewers and its instigator's can have it. */
  isLocal(page: Page, row: number): boolean {
    return (
      page.main === page &&
      relevancyOf(page, row) === "distance" &&
      page.overridesOf(row)?.parent === undefined &&
      this.rules.byPart[page.part.index] === undefined &&
      !this.reachesEveryone(page, row)
    );
  }

  /** The last answer about an entity. */
  isRelevant(viewer: Viewer, main: Page, row: number): boolean {
    return this.sightings.has(SEEN, viewer.index, main.index * PAGE_ROWS + row) && !this.isBackdrop(viewer, main, row);
  }

  /** Whether a viewer has an entity of the level only because everyone does, and so is not kept up to date. */
  isBackdrop(viewer: Viewer, main: Page, row: number): boolean {
    return (
      ((main.placed >>> row) & 1) === 1 && !this.sightings.isRelevantOfLevel(viewer.index, main.index * PAGE_ROWS + row)
    );
  }

  /** Whether a viewer is told where an entity is. If not, that may have no effect on what it is sent, or when. */
  showsPlace(viewer: Viewer, main: Page, row: number): boolean {
    const { place } = main.type;
    if (place === undefined || place.part.position === 0) return place !== undefined;
    const slot = (main.index + place.part.position) * PAGE_ROWS + row;
    return !isInitial(place.part.condition) && this.sightings.has(SEEN, viewer.index, slot);
  }

  /** The answer about an entity without the game's own rule. */
  decideEntity(viewer: Viewer, page: Page, row: number): boolean {
    const slot = page.index * PAGE_ROWS + row;
    const overrides = page.overridesOf(row);
    const relevancy = relevancyOf(page, row);
    if (relevancy === "always") return this.answer("always", true);
    if (viewer.owns(page, row)) return this.answer("owned", true);
    if (slot === viewer.targetSlot) return this.answer("view-target", true);
    if (overrides?.instigator !== undefined && viewer.isCharacter(overrides.instigator))
      return this.answer("instigated", true);
    if ((relevancy === "group" || relevancy === "group-only") && overrides?.group?.has(viewer.peer))
      return this.answer("group", true);
    const patron = patronOf(page, row);
    if (patron !== undefined) return this.answer("as-owner", this.isRelevant(viewer, patron._page, patron._row));
    if (relevancy === "owner-only" || relevancy === "group-only") return this.answer(relevancy, false);
    if (overrides?.parent !== undefined)
      return this.answer("attached", this.isRelevant(viewer, overrides.parent._page, overrides.parent._row));
    if (overrides?.hidden) return this.answer("hidden", false);
    return this.answer("distance", this.isNear(viewer, page, row));
  }

  private decidePart(viewer: Viewer, page: Page, row: number): boolean {
    const { main, part } = page;
    if (isUniversal(part.condition)) return this.sightings.has(SEEN, viewer.index, main.index * PAGE_ROWS + row);
    return (
      this.isRelevant(viewer, main, row) &&
      this.isNear(viewer, page, row) &&
      isInAudience(part.condition.audience, viewer, main, row)
    );
  }

  private isNear(viewer: Viewer, page: Page, row: number): boolean {
    return page.reachOf(row) === Infinity || this.sightings.has(NEAR, viewer.index, page.index * PAGE_ROWS + row);
  }

  private answer(decider: Decider, isRelevant: boolean): boolean {
    this.decider = decider;
    return isRelevant;
  }
}

function isInAudience(audience: Audience, viewer: Viewer, main: Page, row: number): boolean {
  switch (audience) {
    case "owner only":
      return viewer.owns(main, row);
    case "skip owner":
      return !viewer.owns(main, row);
    case "predicting only":
      return viewer.controls(main, row);
    case "others only":
      return !viewer.controls(main, row);
    case "group only":
      return main.overridesOf(row)?.group?.has(viewer.peer) === true;
    default:
      return audience !== "server only";
  }
}
