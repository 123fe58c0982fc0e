// Messages, queries, and the calls that set a game up.

import assert from "node:assert/strict";
import {
  command,
  createServer,
  defineGame,
  type Entity,
  entity,
  event,
  getRow,
  mirroredSet,
  place,
  type Random,
  rowsOf,
  t,
  table,
  type Vec3,
} from "wildwire";
import { tableFromCsv } from "wildwire/csv";
import type { Case, Cases, Trial } from "../case.ts";
import { Meadow } from "../meadow.ts";
import { Stage } from "../stage.ts";

const Deer = entity(
  { position: t.position(), health: t.int() },
  { hitShapes: { body: { radius: 0.5 }, head: { radius: 0.2, at: { x: 0, y: 0.8, z: 0 } } } },
);
const Hit = event({ source: t.ref(Deer), damage: t.int({ min: 0, max: 1000 }) });
const Chat = event({ from: t.string({ maxLength: 24 }), text: t.string() });
const Use = command({ slot: t.int({ min: 0, max: 9 }), target: t.ref(Deer), at: t.position() });
const Felled = mirroredSet(t.int({ min: 0, max: 999_999 }), t.float64());
const game = defineGame({ entities: { Deer }, events: { Hit, Chat }, commands: { Use } });

type Herd = Meadow<Entity<typeof Deer>>;

function inHerd(unit: string, start: (herd: Herd, size: number, random: Random) => Trial): Case {
  return {
    unit,
    size: [500, "entities and a client for every 50"],
    start(size, random) {
      const server = createServer(game);
      return start(new Meadow(server, size, random, (position) => server.spawn(Deer, { position })), size, random);
    },
  };
}

/** A job that starts from nothing in each round. `count` says how many of the last result's `size` units are right. */
function afresh<Result>(size: number, make: () => Result, count: (result: Result) => number): Trial {
  let last: Result;
  return {
    run() {
      last = make();
      return size;
    },
    check: () => assert.equal(count(last), size),
  };
}

const typesOf = (count: number) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, i) => {
      const stats = Object.fromEntries(Array.from({ length: 8 }, (_, stat) => [`stat${stat}`, t.int()]));
      return [`Type${i}`, entity({ position: t.position(), name: t.string(), gold: t.int().ownerOnly(), ...stats })];
    }),
  );

const COLUMNS = { weight: t.float(), price: t.int(), title: t.string() };

export const cases: Cases = {
  broadcasts: inHerd("event that one client is sent, of five a tick", (herd) => {
    const { server, client } = herd.stage;
    let [sent, heard] = [0, 0];
    client.onEvent(Chat, () => heard++);
    const chat = (): number => {
      for (let i = 0; i < 5; i++, sent++) server.broadcast(Chat, { from: "Ann", text: "The north gate is open" });
      return 5 * server.peers.length;
    };
    return herd.trial(chat, undefined, () => assert.equal(heard, sent));
  }),

  emits: inHerd("event emitted by one entity in 25", (herd, size) => {
    const { server, client } = herd.stage;
    let [sent, heard] = [0, 0];
    client.onEvent(Hit, ({ source }) => source?.id === herd.things[0].id && heard++);
    const emit = (): number => {
      for (let i = server.tick % 25; i < size; i += 25) server.emit(Hit, { source: herd.things[i], damage: 5 });
      sent += Number(server.tick % 25 === 0);
      return size / 25;
    };
    return herd.trial(emit, undefined, () => assert.equal(heard, sent));
  }),

  viewerEvents: inHerd("event sent to the viewers of one entity in 25", (herd, size) => {
    const { server, client } = herd.stage;
    let [sent, heard] = [0, 0];
    client.onEvent(Hit, ({ damage }) => damage === 0 && heard++);
    const send = (): number => {
      for (let i = server.tick % 25; i < size; i += 25)
        server.sendToViewers(herd.things[i], Hit, { damage: Math.sign(i) });
      sent += Number(server.tick % 25 === 0);
      return size / 25;
    };
    return herd.trial(send, undefined, () => assert.equal(heard, sent));
  }),

  commands: {
    unit: "command handled, of five a tick from each",
    size: [20, "clients"],
    start(size) {
      const server = createServer(game);
      const deer = server.spawn(Deer, {}, { relevancy: "always" });
      const stage = new Stage(server);
      const clients = stage.connect(size, true);
      stage.settle();
      let [sent, handled] = [0, 0];
      server.onCommand(Use, (_peer, { target }) => target === deer && handled++);
      return {
        prepare() {
          for (const client of clients) {
            const target = client.get(deer.id, Deer);
            for (let slot = 0; slot < 5; slot++, sent++) client.send(Use, { slot, target, at: { x: 1, y: 2, z: 3 } });
          }
          stage.deliver();
        },
        run() {
          stage.tick();
          return 5 * size;
        },
        check: () => assert.equal(handled, sent),
      };
    },
  },

  changeCallbacks: inHerd("change that the server's own callback hears, and its tick", (herd, size) => {
    const { server } = herd.stage;
    let [made, heard] = [0, 0];
    server.onChange(Deer, "health", () => heard++);
    const hurt = (): number => {
      for (let i = server.tick % 5; i < size; i += 5, made++) herd.things[i].health++;
      return size / 5;
    };
    return herd.trial(hurt, undefined, () => assert.equal(heard, made));
  }),

  nearQueries: inHerd("query within 40 m, each after a move", (herd, _size, random) => {
    const { server } = herd.stage;
    const around = ({ position }: Entity<typeof Deer>) => server.query(Deer, { near: position, radius: 40 });
    return {
      run() {
        for (let i = 0; i < 200; i++) {
          const deer = random.pick(herd.things);
          deer.position.x += random.between(-0.2, 0.2);
          around(deer);
        }
        return 200;
      },
      check() {
        const { x, z } = herd.things[0].position;
        const near = herd.things.filter(({ position }) => Math.hypot(position.x - x, position.z - z) <= 40);
        assert.deepEqual(new Set(around(herd.things[0]).map(({ id }) => id)), new Set(near.map(({ id }) => id)));
      },
    };
  }),

  rewinds: inHerd("rewound ray of 200 m among movers", (herd, _size, random) => {
    const { stage } = herd;
    const { server } = stage;
    let [shots, hits] = [0, 0];
    stage.settle();
    const shoot = (): void => {
      const peer = random.pick(server.peers);
      const shooter = peer.viewTarget as Entity<typeof Deer>;
      const past = server.rewind(peer);
      const { x, y, z } = past.positionOf(shooter) as Vec3;
      const turn = random.between(0, 7);
      const [hit] = past.ray({ x, y, z }, { x: Math.cos(turn), y: 0, z: Math.sin(turn) }, { maxDistance: 200 });
      hits += Number(hit?.distance === 0);
    };
    return {
      prepare() {
        herd.walk();
        stage.play(1);
      },
      run() {
        for (let i = 0; i < 100; i++, shots++) shoot();
        return 100;
      },
      check: () => assert.equal(hits, shots),
    };
  }),

  mirroredSets: {
    unit: "entry changed for four clients",
    size: [5000, "entries, of which 0.2% change in a tick"],
    start(size, random) {
      const server = createServer(defineGame({ mirroredSets: { Felled } }));
      const set = server.mirroredSet(Felled);
      for (let i = 0; i < size; i++) set.set(i, 0);
      const stage = new Stage(server, 4);
      stage.settle();
      return {
        prepare: () => stage.deliver(),
        run() {
          for (let i = 0; i < size / 500; i++) set.set(Math.floor(random.next() * size), server.time);
          stage.tick();
          return size / 500;
        },
        check() {
          stage.settle();
          assert.deepEqual(new Map(stage.client.mirroredSet(Felled)), new Map(set));
        },
      };
    },
  },

  mirroredSetBursts: {
    unit: "entry of a set that changes all at once, until a client has it",
    size: [3000, "entries, half of them in sections of their own"],
    start(size) {
      const server = createServer(defineGame({ mirroredSets: { Felled } }), { budgetBytesPerSecond: 1e9 });
      const stage = new Stage(server, 1);
      const sectionOf = (key: number): number => (key % 2) * key;
      let time = 0;
      return {
        run() {
          time = server.time;
          for (let key = 0; key < size; key++) server.mirroredSet(Felled, sectionOf(key)).set(key, time);
          do stage.play(1);
          while (!server.isIdle);
          return size;
        },
        check() {
          for (let key = 0; key < size; key++)
            assert.equal(stage.client.mirroredSet(Felled, sectionOf(key)).get(key), time);
        },
      };
    },
  },

  tables: {
    unit: "row made, hashed and found",
    size: [1000, "rows"],
    start(size) {
      const rows = Object.fromEntries(
        Array.from({ length: size }, (_, i) => [`item${i}`, { weight: i / 8, price: i, title: `Item ${i}` }]),
      );
      const make = () => {
        const Items = table(COLUMNS, rows);
        defineGame({ tables: { Items } });
        return Object.keys(rows).map((name) => getRow(Items, name));
      };
      return afresh(size, make, (found) => found.filter(({ price }, i) => price === i).length);
    },
  },

  csv: {
    unit: "row read from CSV",
    size: [1000, "rows"],
    start(size) {
      const lines = Array.from({ length: size }, (_, i) => `item${i};${i},5;${i};"Item; ${i}"`);
      const text = ["Name;Weight;Price;Title", ...lines].join("\r\n");
      const make = () => rowsOf(tableFromCsv(COLUMNS, text));
      return afresh(size, make, (rows) => rows.filter(({ weight }, i) => weight === i + 0.5).length);
    },
  },

  defineGame: {
    unit: "type of 11 fields defined",
    size: [30, "types"],
    start(size) {
      const make = () => {
        const entities = typesOf(size);
        return { types: Object.values(entities), game: defineGame({ entities }) };
      };
      return afresh(size, make, ({ types, game }) => types.filter((type) => game.outline(type).position).length);
    },
  },

  createServer: {
    unit: "type of a server that is made and ticked, with an entity of each",
    size: [30, "types"],
    start(size) {
      const entities = typesOf(size);
      const [types, many] = [Object.values(entities), defineGame({ entities })];
      const make = () => {
        const server = createServer(many);
        for (const type of types) server.spawn(type);
        server.step();
        return server;
      };
      return afresh(size, make, (server) => types.filter((type) => server.count(type) === 1).length);
    },
  },

  level: {
    unit: "entity of a level that is defined and started",
    size: [2000, "entities"],
    start(size) {
      const herd = Array.from({ length: size }, (_, i) => ({ position: { x: i % 500, y: 0, z: i / 50 } }));
      const make = () => createServer(defineGame({ entities: { Deer }, level: [place(Deer, herd)] }));
      return afresh(size, make, (server) => server.count(Deer));
    },
  },

  timers: {
    unit: "timer set, and run or cancelled",
    size: [5000, "timers waiting"],
    period: 30,
    start(size, random) {
      const server = createServer(defineGame({}));
      let [set, ran, cancelled] = [0, 0, 0];
      return {
        run() {
          // They wait five seconds on average.
          const count = Math.ceil(size / 150);
          for (let i = 0; i < count; i++, set++) {
            const cancel = server.after(random.between(0, 10), () => ran++);
            if (i % 4 === 0) {
              cancel();
              cancelled++;
            }
          }
          server.step();
          return count;
        },
        check() {
          for (let i = 0; i <= 300; i++) server.step();
          assert.equal(ran + cancelled, set);
        },
      };
    },
  },
};
