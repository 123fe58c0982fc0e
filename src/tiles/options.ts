/** An option's value, or its default, checked against its range. */
export function option(name: string, given: number | undefined, byDefault: number, min: number, max: number): number {
  const value = given ?? byDefault;
  if (typeof value === "number" && value >= min && value <= max) return value;
  throw new RangeError(`${name}: expected a number from ${min} to ${max}, but got ${value}`);
}
