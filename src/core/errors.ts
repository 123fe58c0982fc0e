/** The other side sent bytes that no honest program sends. */
export class MalformedError extends Error {
  override name = "MalformedError";
}

/** A value as an error message shows it: short, and quoted if it is text. */
export function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
  if (Array.isArray(value)) return "an array";
  if (typeof value === "function") return "a function";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

/** What to throw when an optional peer is missing. `install` is its name, with a version if one is needed. */
export function missingPeer(feature: string, install: string, cause: unknown): Error {
  const name = install.replace(/(?<=.)@.*/, "");
  return new Error(`${feature}: the package ${name} could not be loaded. Run: npm install ${install}`, { cause });
}

/** Returns `value`; throws unless it is a number from `min` to `max`. */
export function within(name: string, value: number, min: number, max: number): number {
  if (typeof value === "number" && value >= min && value <= max) return value;
  throw new RangeError(`${name}: ${show(value)} is not a number from ${min} to ${max}`);
}

/** A numeric setting, or its default; throws unless it lies within `min` and `max`. */
export function setting(name: string, value: number | undefined, fallback: number, min: number, max: number): number {
  return within(name, value ?? fallback, min, max);
}
