import { show, within } from "../core/errors.ts";

export interface AttributeOptions<Name extends string = string> {
  /** The base value that an actor starts with. */
  readonly initial: number;
  /** A number, or another attribute whose own bounds are numbers (default: no bound). */
  readonly min?: number | Name;
  readonly max?: number | Name;
  /** `true` gives the actor `State.Dead` when this falls to its `min`, and takes it away when it rises again. */
  readonly fatal?: boolean;
  /** The field condition that says which clients get it (default: all that see the actor). */
  readonly condition?: "ownerOnly" | "skipOwner" | "groupOnly" | "serverOnly" | "byRule";
  /** Only clients within this many metres get it. */
  readonly within?: number;
}

export interface Attribute extends AttributeOptions {
  readonly name: string;
  /** The entity's field that carries its current value. */
  readonly field: string;
  /** Whether the owner may not know it, and so cannot predict it. */
  readonly isSecret: boolean;
}

/** Throws unless `amount` is a number that can be calculated with and sent. */
export function checkedAmount(path: string, amount: number): number {
  return within(path, amount, -Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
}

export function checkedAttributes(given: Readonly<Record<string, AttributeOptions>>): Map<string, Attribute> {
  const isPlain = ({ min, max }: AttributeOptions): boolean => typeof min !== "string" && typeof max !== "string";
  const attributes = new Map<string, Attribute>();
  for (const [name, options] of Object.entries(given)) {
    const { initial, min, max, fatal, condition } = options;
    checkedAmount(`${name}.initial`, initial);
    for (const bound of [min, max]) {
      if (typeof bound === "number") checkedAmount(`A bound of ${name}`, bound);
      else if (bound !== undefined && !(Object.hasOwn(given, bound) && isPlain(given[bound])))
        throw new RangeError(`${name}: its bound ${show(bound)} must be an attribute whose own bounds are numbers`);
    }
    if (fatal && min === undefined) throw new RangeError(`${name}: a fatal attribute needs a min`);
    const isSecret = condition !== undefined && condition !== "ownerOnly";
    attributes.set(name, { ...options, name, field: `${name}Attribute`, isSecret });
  }
  return attributes;
}
