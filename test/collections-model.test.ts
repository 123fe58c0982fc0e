import fc from "fast-check";
import { expect, test } from "vitest";
import { createServer, defineGame, entity, place, Random, singleton, struct, t, table } from "wildwire";
import { simulate } from "wildwire/testing";
import { followElements } from "./support/element-replay.ts";

const Items = table({}, { wood: {}, stone: {}, gold: {} });
const Mark = entity({});

// A shape is a field together with what the model needs to know of it.
const leaf = (field, make) => ({ kind: "leaf", field, make });
const int = (max) => leaf(t.int({ min: 0, max }), ({ random }) => Math.floor(random.between(0, max + 1)));
const word = leaf(t.string({ maxLength: 40 }), ({ random }) => random.pick(["", "a", "b", "é", "long".repeat(10)]));
const row = leaf(t.row(Items), ({ random }) => random.pick([...Items]));
const ref = leaf(t.ref(Mark), ({ random, marks }) => random.pick(marks));
const optional = (inner) => ({ kind: "optional", field: t.optional(inner.field), inner });
const list = (item, most) => ({ kind: "list", field: t.list(item.field, { maxLength: most }), item, most });
const set = (key, most) => ({ kind: "set", field: t.set(key.field, { maxLength: most }), key, most });
const map = (key, item, most) => {
  return { kind: "map", field: t.map(key.field, item.field, { maxLength: most }), key, item, most };
};
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]));
const record = (members) => ({ kind: "struct", field: struct(mapValues(members, ({ field }) => field)), members });
const gated = (shape) => ({ ...shape, field: shape.field.byRule() });

const Stack = record({ item: row, amount: int(9), maker: ref, tags: set(word, 3), charges: optional(list(int(3), 3)) });
const HOLDER = {
  numbers: list(int(1000), 12),
  long: list(word, 200),
  bag: list(Stack, 6),
  grid: list(list(optional(int(3)), 4), 4),
  foes: list(ref, 5),
  counts: map(int(300), int(3), 150),
  threat: map(ref, list(int(3), 3), 3),
  stock: map(row, Stack, 3),
  allies: set(ref, 4),
  spare: optional(map(word, set(int(5), 4), 4)),
  stats: record({ level: int(3), perks: set(row, 3), log: list(word, 4) }),
  secret: gated(list(Stack, 4)),
};
const WORLD = { queue: list(int(1000), 100), names: map(word, ref, 4) };
const Holder = entity(mapValues(HOLDER, ({ field }) => field));
const World = singleton(mapValues(WORLD, ({ field }) => field));
const game = defineGame({
  entities: { Holder, Mark },
  singletons: { World },
  level: [place(Holder, [{ numbers: [1, 2, 3], counts: [[1, 2]], grid: [[1], []] }])],
});

/** Anything that a game can read, as data that keeps its order. Entities that are gone are absent. */
function plain(shape, value) {
  if (value === undefined) return undefined;
  if (shape === ref) return value.alive ? value.id : undefined;
  if (shape.kind === "leaf") return value;
  if (shape.kind === "optional") return plain(shape.inner, value);
  if (shape.kind === "struct") return mapValues(shape.members, (member, name) => plain(member, value[name]));
  if (shape.kind === "list") return Array.from(value, (item) => plain(shape.item, item));
  const pairs = shape.kind === "map" ? [...value] : Array.from(value, (key) => [key]);
  return pairs
    .map(([key, item]) => [plain(shape.key, key), plain(shape.item, item)])
    .filter(([key]) => key !== undefined);
}

/** A copy in plain arrays, Maps and Sets. */
function copy(shape, value) {
  if (value === undefined || shape.kind === "leaf") return value;
  if (shape.kind === "optional") return copy(shape.inner, value);
  if (shape.kind === "struct") return mapValues(shape.members, (member, name) => copy(member, value[name]));
  if (shape.kind === "list") return Array.from(value, (item) => copy(shape.item, item));
  if (shape.kind === "set") return new Set(value);
  return new Map(Array.from(value, ([key, item]) => [key, copy(shape.item, item)]));
}

/** What assigning `value` over `old` leaves: keys that stay keep their places. */
function assigned(shape, old, value) {
  if (old === undefined || value === undefined || shape.kind === "leaf") return copy(shape, value);
  if (shape.kind === "optional") return assigned(shape.inner, old, value);
  if (shape.kind === "struct")
    return mapValues(shape.members, (member, name) => assigned(member, old[name], value[name]));
  if (shape.kind === "list") return copy(shape, value);
  const keys = new Set([...old.keys()].filter((key) => value.has(key)).concat([...value.keys()]));
  if (shape.kind === "set") return keys;
  return new Map(Array.from(keys, (key) => [key, assigned(shape.item, old.get(key), value.get(key))]));
}

/** Which element of a list an assigned one replaces is the library's choice, and with it the order of keys inside. */
function unordered(shape, data, isInList = false) {
  if (data === undefined || shape.kind === "leaf") return data;
  if (shape.kind === "optional") return unordered(shape.inner, data, isInList);
  if (shape.kind === "struct") return mapValues(shape.members, (inner, name) => unordered(inner, data[name], isInList));
  if (shape.kind === "list") return data.map((item) => unordered(shape.item, item, true));
  return isInList ? data.toSorted(byJson) : data.map(([key, item]) => [key, unordered(shape.item, item)]);
}

function byJson(a, b) {
  const [left, right] = [a, b].map((data) => JSON.stringify(data) ?? "");
  return Number(left > right) - Number(left < right);
}

/** Makes each random edit twice: to the server's entities and to the model. */
class Script {
  constructor(server, random) {
    this.server = server;
    this.random = random;
    this.marks = Array.from({ length: 5 }, () => server.spawn(Mark));
    this.subjects = [this.subject(HOLDER, server.query(Holder)[0]), this.subject(WORLD, server.state(World))];
    this.spawn();
  }

  subject(shapes, live) {
    return { shapes, live, model: mapValues(shapes, (shape, name) => copy(shape, live[name])) };
  }

  spawn() {
    const model = mapValues(HOLDER, (shape) => this.make(shape));
    this.subjects[2] = { shapes: HOLDER, live: this.server.spawn(Holder, model), model };
  }

  below(limit) {
    return Math.floor(this.random.between(0, limit));
  }

  make(shape) {
    if (shape.kind === "leaf") return shape.make(this);
    if (shape.kind === "optional") return this.random.chance(0.3) ? undefined : this.make(shape.inner);
    if (shape.kind === "struct") return mapValues(shape.members, (member) => this.make(member));
    const some = (make) => Array.from({ length: this.below(shape.most + 1) }, make);
    if (shape.kind === "list") return some(() => this.make(shape.item));
    if (shape.kind === "set") return new Set(some(() => this.make(shape.key)));
    return new Map(some(() => [this.make(shape.key), this.make(shape.item)]));
  }

  act() {
    const { random, server } = this;
    if (random.chance(0.02)) {
      const at = this.below(this.marks.length);
      server.despawn(this.marks[at]);
      if (random.chance(0.8)) this.marks[at] = server.spawn(Mark);
    } else if (random.chance(0.005)) {
      server.despawn(this.subjects[2].live);
      this.spawn();
    } else {
      const { shapes, live, model } = random.pick(this.subjects);
      const name = random.pick(Object.keys(shapes));
      this.edit(shapes[name], live[name], model[name], (value) => {
        live[name] = value;
        model[name] = assigned(shapes[name], model[name], value);
      });
    }
  }

  /** More removals than any collection remembers. */
  churn() {
    const { live, model } = this.subjects[1];
    for (let i = 0; i < 40; i++) {
      for (const queue of [live.queue, model.queue]) {
        if (queue.length > 80) queue.shift();
        queue.push(i);
      }
    }
  }

  edit(shape, live, model, assign) {
    if (shape.kind === "leaf" || model === undefined || this.random.chance(0.08)) return assign(this.make(shape));
    if (shape.kind === "optional") return this.edit(shape.inner, live, model, assign);
    if (shape.kind === "list") return this.editList(shape, live, model, assign);
    if (shape.kind !== "struct") return this.editKeyed(shape, live, model);
    const name = this.random.pick(Object.keys(shape.members));
    return this.edit(shape.members[name], live[name], model[name], (value) => assign({ ...model, [name]: value }));
  }

  editList(shape, live, model, assign) {
    const { random } = this;
    const { item } = shape;
    const at = this.below(model.length);
    const other = this.below(model.length);
    const start = this.below(2 * model.length + 3) - model.length - 1;
    const count = this.below(3);
    const items = Array.from({ length: Math.min(this.below(4), shape.most - model.length) }, () => this.make(item));
    const fresh = () => items.map((value) => copy(item, value));
    const order = (a, b) => byJson(unordered(item, plain(item, a), true), unordered(item, plain(item, b), true));
    const both = (edit) =>
      expect(unordered(shape, plain(shape, edit(live)))).toEqual(unordered(shape, plain(shape, edit(model))));
    const editElement = () =>
      model.length > 0 &&
      this.edit(item, live[at], model[at], (value) => {
        live[at] = value;
        model[at] = copy(item, value);
      });
    random.pick([
      editElement,
      editElement,
      editElement,
      () => expect(live.push(...fresh())).toBe(model.push(...fresh())),
      () => expect(live.unshift(...fresh())).toBe(model.unshift(...fresh())),
      () => both((list) => [list.pop()]),
      () => both((list) => [list.shift()]),
      () => both((list) => list.splice(start, count, ...fresh())),
      // A despawned reference is absent, and so sorts last, only on the server.
      () => item !== ref && both((list) => list.sort(order)),
      () => both((list) => list.reverse()),
      () => both((list) => Object.assign(list, { length: Math.max(at, other) })),
      () => items.length > 0 && both((list) => Object.assign(list, { [list.length]: fresh()[0] })),
      () => model.length > 0 && both((list) => Object.assign(list, { [at]: list[other], [other]: list[at] })),
      () => assign(model.filter(() => random.chance(0.7))),
      () => assign(model.toSpliced(at, 0, ...items)),
    ])();
  }

  editKeyed(shape, live, model) {
    const { random } = this;
    for (const key of model.keys()) if (shape.key === ref && !key.alive) model.delete(key);
    const key = model.size > 0 && random.chance(0.5) ? random.pick([...model.keys()]) : this.make(shape.key);
    const isKept = shape.key !== ref || key.alive;
    const put = (value) => {
      const write = () => (shape.kind === "set" ? live.add(key) : live.set(key, value));
      if (isKept && !model.has(key) && model.size === shape.most) return expect(write).toThrow("above its maxLength");
      write();
      if (shape.kind === "set") model.add(key);
      else model.set(key, assigned(shape.item, model.get(key), value));
    };
    expect([live.size, live.has(key)]).toEqual([model.size, model.has(key)]);
    if (random.chance(0.03)) for (const collection of [live, model]) collection.clear();
    if (random.chance(0.4)) expect(live.delete(key)).toBe(model.delete(key));
    if (random.chance(0.3)) return;
    if (shape.kind === "set") put();
    else this.edit(shape.item, live.get(key), model.get(key), put);
  }
}

function follow(side) {
  const followAll = (Type, shapes) =>
    mapValues(shapes, (shape, name) => {
      const { kind, key, item } = shape.inner ?? shape;
      if (kind === "struct") return undefined;
      return followElements(side, Type, name, kind === "list", (value) => plain(item ?? key, value));
    });
  return { ...followAll(Holder, HOLDER), ...followAll(World, WORLD) };
}

function expectEqual({ shapes, live, model }, seen, replays, seesSecrets) {
  for (const [name, shape] of Object.entries(shapes)) {
    const isHidden = name === "secret" && !seesSecrets;
    const truth = isHidden ? undefined : plain(shape, live[name]);
    expect(unordered(shape, plain(shape, live[name])), name).toEqual(unordered(shape, plain(shape, model[name])));
    expect(plain(shape, seen[name]), name).toEqual(truth);
    if (replays[name] === undefined) continue;
    const { kind, key } = shape.inner ?? shape;
    const replayed = replays[name].get(seen) ?? [];
    if (kind === "list") {
      expect(replayed, name).toEqual(truth ?? []);
    } else {
      const pairs = Array.from(replayed, ([at, value]) => [plain(key, at), kind === "map" ? value : undefined]);
      expect(pairs.sort(byJson), name).toEqual((truth ?? []).toSorted(byJson));
    }
  }
}

const network = fc.record({
  ordered: fc.boolean(),
  roundTripMs: fc.constantFrom(0, 60, 300),
  jitterMs: fc.constantFrom(0, 40),
  loss: fc.constantFrom(0, 0.1, 0.35),
  duplication: fc.constantFrom(0, 0.2),
  reordering: fc.constantFrom(0, 0.3),
});

test("after any edits and faults, both sides hold what plain collections would, and so do their callbacks", () => {
  const scenario = fc.record({
    seed: fc.integer(),
    networks: fc.array(network, { minLength: 1, maxLength: 2 }),
    ticks: fc.integer({ min: 5, max: 120 }),
    editsPerTick: fc.constantFrom(0.3, 2, 10),
    budgetBytesPerSecond: fc.constantFrom(2000, 256_000),
    startTick: fc.constantFrom(0, 2 ** 16 - 50, 2 ** 32 - 50),
  });
  const property = fc.property(scenario, ({ seed, networks, ticks, editsPerTick, ...options }) => {
    const random = new Random(seed);
    const server = createServer(game, { ...options, handshakeSeconds: 120, timeoutSeconds: 120 });
    const net = simulate(server, { seed });
    const script = new Script(server, random);
    let showsSecrets = true;
    server.setFieldRule(Holder, "secret", () => showsSecrets);
    const clients = networks.map((link) => net.join({ ...link, timeoutSeconds: 120 }));
    const replays = [server, ...clients].map(follow);
    const play = (count, editsEach) => {
      for (let tick = 0; tick < count; tick++) {
        for (let left = editsEach; left > random.next(); left--) script.act();
        net.step();
      }
    };
    if (random.chance(0.7)) net.run(2);
    for (let tick = 0; tick < ticks; tick++) {
      play(1, editsPerTick);
      if (random.chance(0.03)) showsSecrets = !showsSecrets;
      if (!random.chance(0.02)) continue;
      const at = script.below(clients.length);
      net.setConditions({ loss: 1 }, clients[at]);
      for (let left = random.pick([0, 1, 12]); left > 0; left--) {
        script.churn();
        net.step();
      }
      play(random.pick([5, 45]), 0.5);
      net.setConditions({ loss: networks[at].loss }, clients[at]);
    }
    server.invalidate();
    net.heal();
    net.settle();
    for (const subject of script.subjects) {
      expectEqual(subject, subject.live, replays[0], true);
      for (const [i, client] of clients.entries()) {
        expect(client.closeReason).toBeUndefined();
        const seen = subject.shapes === WORLD ? client.state(World) : client.get(subject.live);
        expectEqual(subject, seen, replays[i + 1], showsSecrets);
      }
    }
    // Whatever has despawned has had all its elements removed.
    for (const replay of replays) expect([...replay.bag.keys()].filter(({ alive }) => !alive)).toEqual([]);
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 60) });
});
