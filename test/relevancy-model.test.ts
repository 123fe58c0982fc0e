import fc from "fast-check";
import { expect, test } from "vitest";
import { createServer, Random } from "wildwire";
import { simulate } from "wildwire/testing";
import { game, KINDS } from "./support/relevancy-game.ts";
import {
  ANYWHERE,
  AT_REST,
  decide,
  getsField,
  isDormant,
  isFrozen,
  isUniversal,
  mayHave,
  owns,
  SURELY,
} from "./support/relevancy-model.ts";
import { Script } from "./support/relevancy-script.ts";

const DEFINITIONS = Object.values(KINDS).map(({ definition }) => definition);
const RUNS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 40), endOnFailure: true };

/** A value as text that is the same on both sides. */
function textOf(value) {
  if (value?.alive !== undefined) return `entity ${value.id}`;
  if (typeof value !== "object") return String(value);
  return ("x" in value ? [value.x, value.y, value.z].map((metres) => Math.round(100 * metres)) : [...value]).join();
}

class Run {
  /** By client: its player, once it has joined. */
  clients = new Map();
  /** By id: the record, and what can excuse each player for having it. */
  known = new Map();
  problems = [];

  constructor({ seed, actions, budgetBytesPerSecond, blobBytes }) {
    const options = { budgetBytesPerSecond, handshakeSeconds: 120, timeoutSeconds: 120 };
    this.net = simulate(createServer(game, options), { seed });
    this.random = new Random(seed);
    this.script = new Script(this.net.server, this.random, blobBytes);
    this.actions = actions;
    for (let i = 0; i < 20; i++) this.script.spawn();
    this.net.server.onTick(() => {
      this.script.play(this.actions);
      this.noteLeaders();
    });
  }

  join(network) {
    const name = `client ${this.random.next()}`;
    const client = this.net.join({ ...network, name, timeoutSeconds: 120 });
    this.clients.set(client, () => this.script.players.find(({ peer }) => peer.name === name));
    // Callbacks run after each whole packet, so between them they see every state that a game could.
    for (const definition of DEFINITIONS) {
      client.onEnter(definition, (entity) => this.checkLeader(client, entity));
      client.onLeave(definition, () => {
        for (const entity of DEFINITIONS.flatMap((other) => client.query(other))) this.checkLeader(client, entity);
      });
    }
  }

  /** Joins, leaves, blackouts, and lulls that are long enough for entities to fall asleep. */
  disturb(networks, hasBlackouts) {
    const { random, net, clients, actions } = this;
    if (clients.size === 0 || (clients.size < 4 && random.chance(0.05))) this.join(random.pick(networks));
    const client = random.pick([...clients.keys()]);
    if (hasBlackouts && random.chance(0.03)) net.setConditions({ loss: random.pick([1, 0.3, 0, 0]) }, client);
    if (random.chance(0.01) && clients.get(client)()) {
      net.peerOf(client).kick();
      clients.delete(client);
    }
    if (!random.chance(0.01)) return;
    this.actions = 0;
    net.step(70);
    this.actions = actions;
  }

  // A client lags, so any leader that an entity has had for it will do, and so will having once been its own right.
  noteLeaders() {
    for (const record of this.script.living) {
      const { id } = record.entity;
      if (!this.known.has(id)) this.known.set(id, { record, leaders: new Map() });
      const { leaders } = this.known.get(id);
      for (const player of this.script.players) {
        const { isRelevant, leader } = decide(player, record, ANYWHERE);
        if (isRelevant) leaders.set(player, (leaders.get(player) ?? new Set()).add(leader?.entity.id ?? id));
      }
    }
  }

  checkLeader(client, { id }) {
    const player = this.clients.get(client)?.();
    const { record, leaders } = this.known.get(id) ?? {};
    if (player === undefined || record === undefined || record.isPlaced) return;
    if (![...(leaders.get(player) ?? [])].some((leader) => client.get(leader)))
      this.problems.push(`tick ${this.net.server.tick}: ${record.kind.name} ${id} is there without its leader`);
  }

  *views() {
    for (const [client, playerOf] of this.clients) {
      const player = playerOf();
      if (player === undefined || !client.connected) continue;
      for (const record of this.script.living) yield { client, player, record, copy: client.get(record.entity) };
    }
  }

  checkRights(judge) {
    const strangers = new Map(
      [...this.clients.keys()].map((client) => [client, client.connected ? client.count() : 0]),
    );
    for (const { client, player, record, copy } of this.views()) {
      if (copy === undefined) continue;
      strangers.set(client, strangers.get(client) - 1);
      this.check(mayHave(player, record, judge), record, "may not be seen");
      for (const field of Object.keys(record.kind.fields)) {
        if (copy[field] !== undefined && !isUniversal(record, field))
          this.check(getsField(player, record, field, judge), record, `${field} may not be seen`);
      }
    }
    for (const count of strangers.values()) if (count !== 0) this.problems.push(`${count} despawned are still there`);
  }

  /** `expected` gives the text that a field must have, or nothing if any value will do. */
  checkState(expected) {
    this.net.settle();
    this.checkRights(AT_REST);
    for (const view of this.views()) {
      const { client, player, record, copy } = view;
      const isRelevant = decide(player, record, SURELY).isRelevant;
      if (isRelevant) this.check(copy !== undefined, record, "is missing");
      const { relevant } = this.net.server.explain(player.peer, record.entity);
      if (isRelevant || !record.isPlaced) this.check(relevant === (copy !== undefined), record, "is explained wrongly");
      if (copy === undefined) continue;
      this.check(copy.owned === owns(player, record), record, "has the wrong owner");
      this.check((client.viewTarget === copy) === (player.target === record), record, "is the wrong view target");
      for (const [field, [kind]] of Object.entries(record.kind.fields)) {
        if (!getsField(player, record, field, SURELY)) continue;
        if (kind !== "ref") this.check(copy[field] !== undefined, record, `${field} is missing`);
        const text = expected(view, field) ?? textOf(copy[field]);
        this.check(text === textOf(copy[field]), record, `${field} is ${textOf(copy[field])}, not ${text}`);
      }
    }
    expect(this.problems).toEqual([]);
  }

  check(isRight, { kind, entity }, problem) {
    if (!isRight) this.problems.push(`tick ${this.net.server.tick}: ${kind.name} ${entity.id} ${problem}`);
  }
}

function present({ client, record }, field) {
  const value = record.entity[field];
  return textOf(value?.alive && client.get(value) === undefined ? undefined : value);
}

const share = (max) => fc.integer({ min: 0, max }).map((percent) => percent / 100);
const anyNetwork = fc.record({
  ordered: fc.boolean(),
  roundTripMs: fc.constantFrom(0, 40, 150, 400),
  jitterMs: fc.constantFrom(0, 20, 120),
  loss: share(30),
  duplication: share(25),
  reordering: share(25),
});
const scenario = {
  seed: fc.integer(),
  ticks: fc.integer({ min: 20, max: 200 }),
  actions: fc.constantFrom(0.3, 2, 10),
  budgetBytesPerSecond: fc.constantFrom(4000, 20_000, 256_000),
};

test("after any script of settings and faults, each client holds exactly the entities and fields that the model allows", () => {
  const networks = fc.array(anyNetwork, { minLength: 1, maxLength: 3 });
  const property = fc.property(fc.record({ ...scenario, networks }), (options) => {
    const run = new Run(options);
    const { net, script } = run;
    for (let tick = 0; tick < options.ticks; tick++) {
      run.disturb(options.networks, true);
      net.step();
    }
    run.actions = 0;
    script.drifting.clear();
    net.heal();
    const isHeld = ({ player, record }, field) => isDormant(player, record) || isFrozen(player, record, field);
    run.checkState((view, field) => (isHeld(view, field) ? undefined : present(view, field)));
    for (const client of run.clients.keys()) expect(client.closeReason).toBeUndefined();

    // What is held back stays as it was through new writes, until a flush.
    const before = new Map();
    const keyOf = ({ player, record }, field) => `${player.peer.id} ${record.entity.id} ${field}`;
    for (const view of run.views()) {
      for (const field of Object.keys(view.record.kind.fields))
        before.set(keyOf(view, field), textOf(view.copy?.[field]));
    }
    for (const record of script.living) script.write(record, 1);
    run.checkState((view, field) => (isHeld(view, field) ? before.get(keyOf(view, field)) : present(view, field)));
    for (const { entity } of script.living) entity.net.flush();
    run.checkState((view, field) =>
      isFrozen(view.player, view.record, field) ? before.get(keyOf(view, field)) : present(view, field),
    );
  });
  fc.assert(property, RUNS);
});

test("on a perfect link, no client has anything after a tick that it lost the right to in that tick", () => {
  const property = fc.property(fc.record(scenario), (options) => {
    // Nothing here is too large for one tick: that arrives in order, and its leave cannot overtake it.
    const run = new Run({ ...options, blobBytes: [2, 20, 600] });
    for (let tick = 0; tick < options.ticks; tick++) {
      run.disturb([{ ordered: true }], false);
      run.net.step();
      run.checkRights(ANYWHERE);
      expect(run.problems).toEqual([]);
    }
  });
  fc.assert(property, RUNS);
});
