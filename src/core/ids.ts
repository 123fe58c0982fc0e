// An entity's id is its slot and that slot's generation, which starts at 1. Slots are reused; ids never are.

export const MAX_SLOTS = 2 ** 22;
export const MAX_GENERATION = 2 ** 30;
/** The id that no entity has. */
export const NO_ENTITY = 0;

export function idOf(slot: number, generation: number): number {
  return generation * MAX_SLOTS + slot;
}

export function slotOf(id: number): number {
  return id & (MAX_SLOTS - 1);
}

export function generationOf(id: number): number {
  return Math.floor(id / MAX_SLOTS);
}
