// A game with every kind of field, message and stream, in which something is always changing.

import {
  command,
  control,
  createServer,
  defineGame,
  drive,
  entity,
  event,
  mirroredSet,
  place,
  predicted,
  Random,
  request,
  singleton,
  stream,
  struct,
  t,
  table,
} from "wildwire";
import { below, noise } from "./mutate.ts";

const Foods = table({ weight: t.float() }, { hay: { weight: 1 }, fish: { weight: 2 }, nuts: { weight: 3 } });
const few = { maxLength: 4 };
const digit = () => t.int({ min: 0, max: 9 });

const everyKind = () => ({
  flag: t.bool(),
  level: t.int({ min: 1, max: 5 }).default(1),
  count: t.int(),
  weight: t.float(),
  share: t.float({ min: 0, max: 1, precision: 0.01 }),
  exact: t.float64(),
  speed: t.vector({ min: -5, max: 5, precision: 0.1 }),
  lean: t.vector2d(),
  yaw: t.angle(),
  turn: t.quaternion(),
  mood: t.enum(["calm", "wary", "wild"]),
  text: t.string({ maxLength: 8 }),
  mark: t.bytes({ maxLength: 6 }),
  meal: t.optional(struct({ food: t.row(Foods), sides: t.list(t.row(Foods), few) })),
  tricks: t.list(struct({ rank: digit(), steps: t.list(digit(), few) }), few),
  scores: t.map(t.string({ maxLength: 2 }), t.set(digit(), few), few),
});

/** Values for the fields above. */
export function anyValues(random) {
  const some = (make) => Array.from({ length: below(random, 5) }, make);
  const food = () => random.pick([Foods.hay, Foods.fish, Foods.nuts]);
  const near = () => random.between(-5, 5);
  return {
    flag: random.chance(0.5),
    level: 1 + below(random, 5),
    count: below(random, 2 ** 32) - 2 ** 31,
    weight: near() * 10 ** below(random, 30),
    share: random.next(),
    exact: near() * 10 ** below(random, 300),
    speed: { x: near(), y: near(), z: near() },
    lean: { x: near(), y: near() },
    yaw: near(),
    turn: { x: near(), y: near(), z: near(), w: 1 },
    mood: random.pick(["calm", "wary", "wild"]),
    text: some(() => random.pick(["a", "é", "語", "🦊"])).join(""),
    mark: noise(random, below(random, 7)),
    meal: random.chance(0.7) ? { food: food(), sides: some(food) } : undefined,
    tricks: some(() => ({ rank: below(random, 10), steps: some(() => below(random, 10)) })),
    scores: new Map(some(() => [random.pick(["a", "b", "cc"]), new Set(some(() => below(random, 10)))])),
  };
}

export const Animal = entity(
  {
    ...everyKind(),
    position: t.position(),
    birth: digit().initialOnly(),
    smell: t.list(digit(), few).within(30),
    get friend() {
      return t.ref(Animal);
    },
  },
  { hitShapes: { body: { radius: 1 } } },
);
/** Too large for a packet. */
export const Mural = entity({ paint: t.bytes({ maxLength: 20_000 }) });
export const Gate = entity({ position: t.position(), open: t.bool() });
/** No client may learn of it, or name it. */
export const Vault = entity({ code: t.int() }, { relevancy: "owner-only" });
/** Each peer has one, which only it sees. All that its commands do happens there. */
export const Keeper = entity(
  { ...everyKind(), position: t.position({ clamp: true }), pets: t.set(t.ref(), few) },
  { relevancy: "owner-only" },
);
export const Weather = singleton({ wind: t.angle(), days: t.list(digit(), few) });

const aboutPets = () => ({ ...everyKind(), pets: t.set(t.ref(), few) });
export const Dress = command(aboutPets());
export const Wave = command(aboutPets(), { reliable: false });
export const Aim = command({ shownTime: t.float64() }, { maxPerSecond: 20 });
export const Trade = request(aboutPets(), { reply: everyKind(), errors: ["no"] });
export const Ponder = request({}, { timeoutSeconds: 1 });
export const Roar = event({ ...everyKind(), source: t.ref(Animal) });
export const Rustle = event({ source: t.ref(Animal) }, { reliable: false, interpolated: true });
export const Tale = stream(everyKind());
export const Chart = stream("blob");
export const Diary = stream(everyKind(), { from: "client", maxBytes: 20_000 });
export const Photo = stream("blob", { from: "client", maxBytes: 20_000 });
export const Tags = mirroredSet(digit(), struct(everyKind()), { checkSeconds: 0.3 });
export const Walk = control(Keeper, { input: { x: t.int({ min: -1, max: 1 }) }, predicts: ["position"] });

export const zoo = defineGame(
  {
    entities: { Animal, Mural, Gate, Vault, Keeper },
    singletons: { Weather },
    commands: { Dress, Wave, Aim, Trade, Ponder },
    events: { Roar, Rustle },
    streams: { Tale, Chart, Diary, Photo },
    mirroredSets: { Tags },
    level: [place(Gate, [{ position: { x: 9, y: 0, z: 0 } }])],
  },
  predicted({ Walk }),
);

export function walk(keeper, input, seconds) {
  keeper.position.x += input.x * seconds;
}

/** Assigning checks a value, so a bad one that reached a handler is thrown at `onError`. */
function serveKeepers(server, count) {
  const walkers = drive(server, Walk, walk);
  const keeperOf = (peer) => server.ownedBy(peer, Keeper)[0];
  const keep = (what) => (peer, payload) => {
    if ([...(payload.pets ?? [])].some((pet) => pet?.is(Vault) || (pet?.is(Keeper) && pet.owner !== peer)))
      throw new Error("A client has named an entity that it cannot see");
    Object.assign(keeperOf(peer), payload);
    count(what, peer);
  };
  server.onJoin((peer) => {
    const random = new Random(peer.id);
    walkers.give(peer, server.spawn(Keeper, {}, { owner: peer }));
    peer.viewFrom({ x: 0, y: 0, z: 0 });
    peer.stream(Chart, noise(random, 5000));
    peer.stream(
      Tale,
      Array.from({ length: 40 }, () => anyValues(random)),
    );
  });
  server.onCommand(Dress, keep("commands handled"));
  server.onCommand(Wave, keep("commands handled"));
  server.onCommand(Aim, (peer, { shownTime }) => {
    server.rewind(peer, shownTime).ray({ x: 0, y: 0, z: 0 }, { x: 1, y: 0, z: 0 });
  });
  server.onRequest(Trade, (peer, payload) => {
    keep("requests handled")(peer, payload);
    const { pets: _, ...reply } = payload;
    return payload.flag ? reply : "no";
  });
  server.onRequest(Ponder, () => new Promise(() => {}));
  // What a peer sent before it left is handled as it leaves, when it still has its keeper.
  server.onStream(Diary, { record: (record, { peer }) => keep("records handled")(peer, record) });
  server.onStream(Photo, { blob: (_bytes, { peer }) => count("blobs handled", peer) });
}

/** What the world does follows from the seed, whatever clients send. */
export function openZoo(seed, count = () => {}) {
  const server = createServer(zoo, { timeoutSeconds: 2, resumeSeconds: 1, handshakeSeconds: 1 });
  const random = new Random(seed);
  const somewhere = () => ({ x: random.between(-180, 180), y: 0, z: random.between(-20, 20) });
  const breed = () => server.spawn(Animal, { ...anyValues(random), position: somewhere() });
  const animals = Array.from({ length: 12 }, breed);
  server.spawn(Vault);
  server.spawn(Mural, { paint: noise(random, random.pick([1500, 17_000])) });
  serveKeepers(server, count);
  server.onTick(() => {
    for (const animal of animals) animal.position.x += random.between(0, 0.4);
    const animal = random.pick(animals);
    const values = anyValues(random);
    const name = random.pick(Object.keys(values));
    const tags = server.mirroredSet(Tags, below(random, 3));
    animal[name] = values[name];
    random.pick([
      () => server.despawn(animals.splice(animals.indexOf(animal), 1, breed())[0]),
      () => server.teleport(animal, somewhere()),
      () => Object.assign(animal, { friend: random.pick(animals), smell: [below(random, 10)] }),
      () => animal.tricks.reverse(),
      () => animal.tricks.splice(0, 1, { rank: 1, steps: [] }),
      () => animal.scores.set("a", [below(random, 10)]),
      () => Object.assign(server.state(Weather), { wind: values.yaw, days: [values.level] }),
      () => Object.assign(server.query(Gate)[0], { open: values.flag }),
      () => server.broadcast(Roar, { ...values, source: animal }),
      () => server.emit(Rustle, { source: animal }),
      () => tags.set(below(random, 10), values),
      () => tags.delete(below(random, 10)),
    ])();
  });
  return server;
}
