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

/** A bound is a number, or else the value of the attribute at `index`. */
interface Bound {
  readonly value: number;
  readonly index: number | undefined;
}

export interface Attribute extends Pick<AttributeOptions, "initial" | "condition" | "within"> {
  readonly name: string;
  /** Its place in an actor's lists of values. */
  readonly index: number;
  readonly min: Bound | undefined;
  readonly max: Bound | undefined;
  readonly fatal: boolean;
  /** The entity's fields that carry its current value and its base. */
  readonly field: string;
  readonly baseField: string;
  /** Whether the owner may not know it, and so cannot predict it. */
  readonly isSecret: boolean;
}

/** `values` are an actor's current ones. */
export function boundIn(values: readonly number[], { value, index }: Bound): number {
  return index === undefined ? value : values[index];
}

export function clamped({ min, max }: Attribute, value: number, values: readonly number[]): number {
  const most = Math.min(value, max === undefined ? Number.MAX_SAFE_INTEGER : boundIn(values, max));
  return Math.max(most, min === undefined ? -Number.MAX_SAFE_INTEGER : boundIn(values, min));
}

export function isBoundByOthers({ min, max }: Attribute): boolean {
  return min?.index !== undefined || max?.index !== undefined;
}

export const isAmount = (amount: number): boolean =>
  typeof amount === "number" && Math.abs(amount) <= Number.MAX_SAFE_INTEGER;

/** Throws unless `amount` is a number that can be calculated with and sent. */
export function checkedAmount(path: string, amount: number): number {
  return within(path, amount, -Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
}

export function checkedAttributes(given: Readonly<Record<string, AttributeOptions>>): Attribute[] {
  const isPlain = ({ min, max }: AttributeOptions): boolean => typeof min !== "string" && typeof max !== "string";
  const names = Object.keys(given);
  const boundOf = (bound: number | string | undefined): Bound | undefined => {
    if (typeof bound === "string") return { value: 0, index: names.indexOf(bound) };
    return bound === undefined ? undefined : { value: bound, index: undefined };
  };
  return names.map((name, index) => {
    const { initial, min, max, fatal = false, condition, within } = given[name];
    checkedAmount(`${name}.initial`, initial);
    for (const bound of [min, max]) {
      if (typeof bound === "number") checkedAmount(`A bound of ${name}`, bound);
      else if (bound !== undefined && !(Object.hasOwn(given, bound) && isPlain(given[bound])))
        throw new RangeError(`${name}: its bound ${show(bound)} must be an attribute whose own bounds are numbers`);
    }
    if (fatal && min === undefined) throw new RangeError(`${name}: a fatal attribute needs a min`);
    const isSecret = condition !== undefined && condition !== "ownerOnly";
    const [field, baseField] = [`${name}Attribute`, `${name}AttributeBase`];
    return {
      name,
      index,
      initial,
      min: boundOf(min),
      max: boundOf(max),
      fatal,
      condition,
      within,
      field,
      baseField,
      isSecret,
    };
  });
}
