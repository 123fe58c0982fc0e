// What a game's client does in the zoo: it listens to everything, reads all that it is given, and sends some of each kind.

import { onElements, predict } from "wildwire";
import { below, noise } from "./mutate.ts";
import * as zoo from "./zoo.ts";

const TYPES = [zoo.Animal, zoo.Mural, zoo.Gate, zoo.Vault, zoo.Keeper];

/** Reads a value to its end. It throws for a number that no field can hold. */
export function spell(value) {
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`The game was given ${value}`);
  if (typeof value !== "object" || value === null) return String(value);
  if ("alive" in value) return `#${value.id}`;
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  return `(${Array.from(Symbol.iterator in value ? value : Object.values(value), spell)})`;
}

/** Tells `note` of every callback. */
export function listen(client, note) {
  const noting =
    (what) =>
    (...values) =>
      note(what, spell(values));
  for (const type of TYPES) {
    const names = Object.keys(type.fields);
    client.onEnter(type, (entity) => noting("enters")(entity, ...names.map((name) => entity[name])));
    client.onLeave(type, noting("leaves"));
    for (const name of names) client.onChange(type, name, noting("changes"));
  }
  const elements = { add: noting("elements"), change: noting("elements"), remove: noting("elements") };
  for (const name of ["tricks", "scores", "smell"]) onElements(client, zoo.Animal, name, elements);
  client.onMirroredSet(zoo.Tags, { add: noting("entries"), change: noting("entries"), remove: noting("entries") });
  client.onEvent(zoo.Roar, noting("events"));
  client.onEvent(zoo.Rustle, noting("events"));
  client.onStream(zoo.Tale, { record: (record) => noting("records")(record) });
  client.onStream(zoo.Chart, { blob: (bytes) => noting("blobs")(bytes) });
  client.onFrame(() => {
    for (const animal of client.query(zoo.Animal))
      for (const name of ["position", "turn", "yaw", "weight"]) spell(client.interpolate(animal, name));
  });
}

/** Returns what to call in each tick. */
export function play(client, random) {
  predict(client, zoo.Walk, { step: zoo.walk, input: () => ({ x: below(random, 3) - 1 }) });
  const payload = () => ({ ...zoo.anyValues(random), pets: client.query(zoo.Animal).slice(0, 2) });
  const acts = [
    () => client.send(zoo.Dress, payload()),
    () => client.send(zoo.Wave, payload()),
    () => client.send(zoo.Aim, { shownTime: client.shownTime }),
    () => client.request(zoo.Trade, payload()),
    () => client.stream(zoo.Diary, [zoo.anyValues(random), zoo.anyValues(random)]),
    () => client.stream(zoo.Photo, noise(random, below(random, 3000))),
  ];
  return () => {
    client.frame();
    if (client.connected && random.chance(0.3)) random.pick(acts)();
  };
}
