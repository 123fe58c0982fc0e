import { show } from "../core/errors.ts";

/** The command line was wrong. It exits with 2, where any other error exits with 1. */
export class UsageError extends Error {
  override name = "UsageError";
}

/** An option's value; throws unless it is one number from `min` to `max`. */
export function numberOption(flag: string, value: unknown, min: number, max: number): number {
  if (typeof once(flag, value) === "number" && Number(value) >= min && Number(value) <= max) return Number(value);
  throw new UsageError(`${flag}: ${show(value)} is not a number from ${min} to ${max}`);
}

/** An option's value as it was typed. */
export function textOption(flag: string, value: unknown): string {
  if (typeof once(flag, value) !== "number") return String(value);
  // cac has made a number of it, which would turn "007" into "7".
  const typed = process.argv.flatMap((word) =>
    word.startsWith(`${flag}=`) ? [flag, word.slice(flag.length + 1)] : word,
  );
  return typed.includes(flag) ? typed[typed.indexOf(flag) + 1] : String(value);
}

/** An option's value; throws unless it is one of `choices`. */
export function choiceOption<Choice extends string>(flag: string, value: unknown, choices: readonly Choice[]): Choice {
  const choice = choices.find((each) => each === textOption(flag, value));
  if (choice === undefined) throw new UsageError(`${flag}: ${show(value)} is not one of ${choices.join(", ")}`);
  return choice;
}

function once(flag: string, value: unknown): unknown {
  if (Array.isArray(value)) throw new UsageError(`${flag} was given more than once`);
  return value;
}
