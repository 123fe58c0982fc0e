import type { ClientEntity } from "wildwire";
import type { Item, Stack } from "../items/shared.ts";
import type { Located } from "../land/space.ts";

export interface Row {
  readonly item?: Item;
  readonly label: string;
  readonly detail: string;
  use(isWholeStack: boolean): void;
}

/** What the panel shows of a place, and what its keys do there. The server decides whether they work. */
export interface Menu {
  readonly place: ClientEntity & Located & { readonly name: string };
  /** `undefined` while the server does not send them, which is not the same as there being none. */
  rows(): readonly Row[] | undefined;
  /** Why there are no rows to see. */
  unseen(): string;
  hints(): readonly (readonly [key: string, does: string])[];
  /** Hands over what is in hand, while the cursor is on this row. */
  give?(isWholeStack: boolean, row: number): void;
}

export function tooFarToSee(sightMetres: number): string {
  return `Too far to see. Come within ${sightMetres} m.`;
}

/** How a command names one item of a stack, or all of them. */
export function portion({ uid, amount }: Stack, isWholeStack: boolean): { uid: number; amount: number } {
  return { uid, amount: isWholeStack ? amount : 1 };
}
