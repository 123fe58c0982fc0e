import type { Replication } from "../../server/sending/replication.ts";
import type { Viewer } from "../../server/sending/viewer.ts";
import { PAGE_ROWS, type Page } from "../../store/page.ts";
import type { Standing } from "../page/messages.ts";

export const NOT_RELEVANT = 0;
const RELEVANT = 1;
const WAITING = 2;
const DORMANT = 3;

export function standingOf({ visibility, pacing }: Replication, viewer: Viewer, main: Page, row: number): Standing {
  if (!visibility.relevancy.isRelevant(viewer, main, row)) return NOT_RELEVANT;
  if (main.parts.some((page) => isUnsent(viewer, page, row))) return WAITING;
  return pacing.heldAfter(viewer, main, row) === Infinity ? RELEVANT : DORMANT;
}

/** What is merely on its way does not count, or on datagrams everything that moves would always be waiting. */
function isUnsent({ presence, holdings }: Viewer, page: Page, row: number): boolean {
  const slot = page.index * PAGE_ROWS + row;
  const transition = presence.transitionOf(slot);
  if (transition !== undefined) return transition.isDue;
  return (holdings.ownTick(slot, "sent") ?? Infinity) < page.changedAt[row] && holdings.lacks(page, row);
}
