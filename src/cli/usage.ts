import { show } from "../core/errors.ts";

/** The command line was wrong. It exits with 2, where any other error exits with 1. */
export class UsageError extends Error {
  override name = "UsageError";
}

/** An option's value; throws unless it is a number from `min` to `max`. */
export function numberOption(flag: string, given: unknown, min: number, max: number): number {
  const value = lastOf(given);
  if (typeof value === "number" && value >= min && value <= max) return value;
  throw new UsageError(`${flag}: ${show(value)} is not a number from ${min} to ${max}`);
}

/** An option's value as it was typed. */
export function textOption(flag: string, given: unknown): string {
  return String(textOptions(flag, given).at(-1));
}

/** Each value of an option that may be repeated, as text. */
export function textOptions(flag: string, given: unknown): string[] {
  const values = [given ?? []].flat();
  // cac makes numbers of what it can, which would turn "007" into "7".
  const words = process.argv.flatMap((word) =>
    word.startsWith(`${flag}=`) ? [flag, word.slice(flag.length + 1)] : word,
  );
  const typed = words.filter((_, at) => words[at - 1] === flag);
  return values.map((value, index) => (typeof value === "number" && typed[index]) || String(value));
}

/** An option's value; throws unless it is one of `choices`. */
export function choiceOption<Choice extends string>(flag: string, given: unknown, choices: readonly Choice[]): Choice {
  const value = textOption(flag, given);
  const choice = choices.find((each) => each === value);
  if (choice === undefined) throw new UsageError(`${flag}: ${show(value)} is not one of ${choices.join(", ")}`);
  return choice;
}

/** So that `npm run bots -- --url …` can replace what the script gives. */
function lastOf(given: unknown): unknown {
  return Array.isArray(given) ? given.at(-1) : given;
}
