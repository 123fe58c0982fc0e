import type { Handle } from "../../store/handle.ts";
import { PAGE_ROWS, type Page } from "../../store/page.ts";
import type { PriorityFactors } from "../sending/priorities.ts";
import type { Replication } from "../sending/replication.ts";
import type { Viewer } from "../sending/viewer.ts";
import type { Decider } from "./relevancy.ts";
import { viewDirectionOf } from "./viewpoint.ts";

/** Why a peer does or does not get an entity, as of the last tick. */
export interface Explanation extends PriorityFactors {
  readonly relevant: boolean;
  /** The rule that decided. `"level"` is an entity of the level that is too far away, which the client has as it last was. */
  readonly rule: Decider | "level";
  /** From the peer's view, if both have a place. */
  readonly distance: number | undefined;
  /** The priority that its changes have when the budget is short: by default, the product of the three factors. */
  readonly priority: number;
  /** The `server.time` at which any of it was last sent, unless it is out of view or has not been sent. */
  readonly lastSentAt: number | undefined;
  /** Whether the peer lacks something that it is to be sent. */
  readonly waiting: boolean;
  /** Whether its changes are being held back from this peer. */
  readonly dormant: boolean;
  readonly updatesPerSecond: number;
  /** The fields that the peer does not get, although it gets the entity. */
  readonly withheldFields: readonly string[];
}

export function explain(replication: Replication, viewer: Viewer, entity: Handle): Explanation {
  const { visibility, rules, priorities, pacing, tickRate, store } = replication;
  const { _page: main, _row: row } = entity;
  const slotOf = (page: Page): number => page.index * PAGE_ROWS + row;
  const { relevancy } = visibility;
  const byDefault = relevancy.decideEntity(viewer, main, row);
  // The game's rule is not asked: its last answer is the one in force.
  const relevant = rules.byPart[main.part.index] ? relevancy.isRelevant(viewer, main, row) : byDefault;
  const isBackdrop = relevancy.isBackdrop(viewer, main, row) && visibility.hasSlot(viewer, entity._slot);
  const rule = relevant !== byDefault ? "custom" : isBackdrop && !relevant ? "level" : relevancy.decider;
  const inView = main.parts.filter((page) => visibility.hasSlot(viewer, slotOf(page)));
  const sentTick = Math.max(...inView.map((page) => lastSentTick(viewer, page, row, store.capturedTick)));
  const sentAge = sentTick === -Infinity ? 0 : store.capturedTick - sentTick;
  const factors = priorities.factorsOf(viewer, viewDirectionOf(viewer.peer), main, row, sentAge);
  const { isPlaced, x, y, z } = viewer.viewpoint;
  const withheld = [...entity._type.columns.values()].filter(({ part }) => !inView.includes(main.parts[part.position]));
  return {
    relevant,
    rule,
    distance: isPlaced && main.layer !== undefined ? Math.sqrt(main.distanceSquared(row, x, y, z)) : undefined,
    priority: priorities.priorityOf(viewer, main, row, factors),
    ...factors,
    lastSentAt: sentTick === -Infinity ? undefined : sentTick / tickRate,
    waiting: inView.some((page) => viewer.presence.isUnsettled(slotOf(page)) || viewer.holdings.lacks(page, row)),
    dormant: pacing.heldAfter(viewer, main, row) !== Infinity,
    updatesPerSecond: Math.min(tickRate, pacing.updatesPerSecond(viewer, main, row)),
    withheldFields: inView.length > 0 ? withheld.map(({ name }) => name) : [],
  };
}

function lastSentTick({ presence, holdings, sendLog }: Viewer, page: Page, row: number, tick: number): number {
  const slot = page.index * PAGE_ROWS + row;
  const transition = presence.transitionOf(slot);
  if (transition !== undefined) return transition.sentAt < 0 ? -Infinity : transition.sentAt;
  const logged = sendLog.lastSent(slot, tick) ?? -Infinity;
  // An entity that is up to date went in the tick of its last change, unless the log has a later one.
  const otherwise = holdings.ownTick(slot, "sent") ?? page.changedAt[row];
  return Math.max(logged, otherwise > page.store.startTick ? otherwise : -Infinity);
}
