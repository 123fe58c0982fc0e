// Damaged and forged frames, notes and parcels between the zones of a running game. Zones trust each other, so a forgery may
// change the world; but no tick may throw, no client may be harmed, and what is refused must mend by itself.

import assert from "node:assert/strict";
import { Random } from "wildwire";
import { at, Bang, Chest, Horse, News, Pat, Player, ranch, Take, Tool } from "../../cluster/ranch.ts";
import { below, mutate } from "../mutate.ts";

export const shortSeeds = 8;
export const reaches = [
  "reported: a neighbouring zone's message",
  "reported: a message from another zone",
  "reported: opening a handoff",
  "mended",
];

const ODD_VALUES = [null, true, 0, -1, 0.5, 2 ** 31, 1e300, "", "x", [], [null], {}];
const ZONES = ["west", "east"];

/** The same JSON with one member left out, or given an odd value or that of another. */
function forge(text, random) {
  const root = JSON.parse(text);
  const places = [];
  const visit = (holder) => {
    for (const [key, value] of Object.entries(holder)) {
      places.push([holder, key]);
      if (typeof value === "object" && value !== null) visit(value);
    }
  };
  visit(root);
  const [[holder, key], [other, otherKey]] = [random.pick(places), random.pick(places)];
  holder[key] = structuredClone(random.pick([undefined, other[otherKey], ...ODD_VALUES]));
  return JSON.stringify(root);
}

function tamper(object, method, change) {
  const honest = object[method].bind(object);
  object[method] = (...given) => honest(...change(...given));
}

const linesOf = (net, zone) => [...net.zones.get(zone).borders.frontage.post.neighbours.values()];

/** Each takes the simulation, a source of numbers, and a function that says when to strike. */
const FAULTS = [
  function messages(net, random, strikes) {
    tamper(net.bus, "send", (from, to, bytes) => [from, to, strikes(0.05) ? mutate(bytes, random) : bytes]);
  },
  function frames(net, random, strikes) {
    for (const { line } of ZONES.flatMap((zone) => linesOf(net, zone)))
      tamper(line, "send", (frame) => [strikes(0.1) ? mutate(frame, random) : frame]);
  },
  function notes(net, random, strikes) {
    for (const neighbour of ZONES.flatMap((zone) => linesOf(net, zone))) {
      tamper(neighbour, "tell", (note) => {
        const text = typeof note === "string" ? note : JSON.stringify(note);
        return [strikes(0.1) ? forge(text, random) : text];
      });
    }
    for (const zone of ZONES) {
      tamper(net.zones.get(zone).context.notes, "send", (to, kind, note) => {
        return [to, kind, strikes(0.3) ? JSON.parse(forge(JSON.stringify(note), random)) : note];
      });
    }
  },
  function parcels(net, random, strikes) {
    const damage = (text) => Buffer.from(mutate(Buffer.from(text), random)).toString();
    tamper(net.database, "post", (parcel) => {
      if (strikes(0.5)) parcel.data = random.chance(0.7) ? forge(parcel.data, random) : damage(parcel.data);
      return [parcel];
    });
  },
];

export async function run(seed, count) {
  const random = new Random(seed);
  const fault = FAULTS[seed % FAULTS.length];
  const errands = new Map();
  const { net, join, run } = await ranch({
    seed,
    server: { logger: { info() {}, warn() {}, error() {} } },
    setUp(server) {
      errands.set(
        server,
        server.errand("Whistle", {}, () => {}),
      );
      server.onError((_error, source) => count(`reported: ${source}`));
    },
  });
  // What servers report is counted. Only what escapes a tick is a failure.
  net.errors.push = () => 0;
  const players = [join("Ada"), join("Bo")];
  const harms = [];
  for (const { client } of players) {
    client.onError((error) => harms.push(error));
    client.onDisconnect((reason) => harms.push(reason));
  }
  let isCalm = false;
  fault(net, random, (chance) => !isCalm && random.chance(chance));

  const doings = [
    (server) => server.spawn(Horse, { position: at(random.between(-9, 9)), friend: server.query(Horse)[0] }),
    (server) => server.query(Horse).map((horse) => Object.assign(horse, { position: at(random.between(-9, 9)) })),
    (server) => server.query(Horse).map((horse) => random.chance(0.2) && server.despawn(horse)),
    (server) => server.query(Player).map((owner) => server.spawn(Tool, { holder: owner }, { owner })),
    (server) => server.query(Player).map(({ position }) => Object.assign(position, { x: random.between(-9, 9) })),
    (server) => server.query(Horse, { copies: true }).map((horse) => errands.get(server)(horse)),
    (server) => server.emit(Bang, { number: 1, at: at(0) }),
    (server) => server.broadcast(News, { number: 1 }),
    () => players.map(({ client }) => client.send(Pat, { horse: client.query(Horse)[0] })),
    () => players.map(({ client }) => client.viewTarget && client.send(Take, { chest: client.query(Chest)[0] })),
  ];
  run(3 + below(random, 3), () => {
    const server = net.server(random.pick(ZONES));
    if (!server.closed) random.pick(doings)(server);
  });
  isCalm = true;

  // A forged epoch is believed until the zone that heard it restarts, and a damaged parcel stops its zone.
  const stopped = ZONES.filter((zone) => fault.name === "messages" || net.server(zone).closed);
  for (const zone of stopped) {
    const refusal = await net.restart(zone).catch((error) => error);
    if (refusal === undefined) continue;
    assert.match(refusal.message, /^Cannot open .*, which is left as it was/);
    return count(`refused: ${refusal.code}`);
  }
  run(3);
  for (const zone of ZONES.filter((zone) => !net.server(zone).closed)) {
    const other = net.server(ZONES.find((name) => name !== zone));
    if (other.closed) return count("stopped again");
    const horse = net.server(zone).spawn(Horse, { position: at(0) });
    run(1);
    assert.ok(net.find(other.zone, horse)?.isCopy, `${other.zone} has no copy of a new entity`);
  }
  assert.deepEqual(harms, []);
  count("mended");
}
