/** Which of the clients that see an entity get a field. */
export type Audience =
  | "all"
  | "initial only"
  | "owner only"
  | "skip owner"
  | "initial or owner"
  | "predicting only"
  | "others only"
  | "group only"
  | "server only";

/** A client gets a field only if it passes all three parts. */
export interface Condition {
  readonly audience: Audience;
  readonly withinMetres: number;
  /** Whether the server's game code decides too. */
  readonly byRule: boolean;
}

export const UNCONDITIONAL: Condition = { audience: "all", withinMetres: Infinity, byRule: false };

/** Marks a field that reads as `undefined` on clients that may not see it. */
export interface Conditional {
  readonly conditional: true;
}

export function describeCondition({ audience, withinMetres, byRule }: Condition): string {
  const parts = [
    audience !== "all" && audience,
    withinMetres !== Infinity && `within ${withinMetres} m`,
    byRule && "by rule",
  ];
  return parts.filter((part) => part !== false).join(", ");
}

/** Whether every client that has the entity has some value of the field. */
export function isUniversal(condition: Condition): boolean {
  const { audience, withinMetres, byRule } = condition;
  return (audience === "all" || isInitial(condition)) && withinMetres === Infinity && !byRule;
}

/** Whether some clients get the field's first value and none of its changes. */
export function isInitial({ audience }: Condition): boolean {
  return audience === "initial only" || audience === "initial or owner";
}
