/** Where `defineGame` takes each kind of definition. */
export const GROUPS = {
  entity: "entities",
  singleton: "singletons",
  command: "commands",
  request: "commands",
  event: "events",
  stream: "streams",
  mirroredSet: "mirroredSets",
} as const;
