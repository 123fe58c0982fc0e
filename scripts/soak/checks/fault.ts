/** Something that Wildwire promises has not held. */
export class Fault extends Error {}

export function demand(holds: boolean, describe: () => string): asserts holds {
  if (!holds) throw new Fault(describe());
}

export const shown = (value: unknown): string => JSON.stringify(value) ?? "nothing";
