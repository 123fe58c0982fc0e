// A server that moves items about and saves without a pause, until it is killed. It prints what it loaded as JSON, and
// then "saving N" and "saved N" around each save.

import { writeSync } from "node:fs";
import { connectLocal, createServer, Random } from "wildwire";
import { openSave } from "wildwire/saves";
import { Calendar, Chest, Items, Notes, Player, village, welcomePlayers } from "./village.ts";

const ACCOUNTS = ["ann", "bob", "cy", "di"];
const random = new Random(Number(process.argv[3]));
const pick = (list) => list[Math.floor(random.between(0, list.length))];
const print = (line) => writeSync(1, `${line}\n`);

const server = createServer(village, { tickRate: 240 });
const save = await openSave(server, process.argv[2]);
const calendar = server.state(Calendar);
const shelf = server.mirroredSet(Notes);
const join = (account) => connectLocal(server, { account });
welcomePlayers(server);
// Each item is told from all the others by its amount.
for (let amount = 1; save.isNew && amount <= 600; amount++)
  server.spawn(Chest, { items: [{ item: Items.wood, amount }] });
await save.flush();
await Promise.all(ACCOUNTS.map(join));

const bags = () => [...server.query(Chest).map(({ items }) => items), ...server.query(Player).map(({ bag }) => bag)];
const stacks = [...bags().flatMap((bag) => [...bag]), ...[...shelf].map(([, stack]) => stack)];
const items = stacks.map(({ amount }) => amount).sort((a, b) => a - b);
print(JSON.stringify({ day: calendar.day, chests: server.count(Chest), players: server.count(Player), items }));

// One that is kicked again before its welcome leaves again, and so comes back too.
server.onLeave(({ account }) => join(account).catch(() => {}));
server.onTick(() => {
  const all = bags();
  for (let i = 0; i < 100; i++) {
    const [from, to] = [pick(all), pick(i % 10 === 0 ? all.slice(-4) : all)];
    if (from.length > 0) to.push(from.pop());
  }
  const [key, bag] = [`${pick(ACCOUNTS)}'s`, pick(all)];
  if (shelf.has(key)) bag.push(shelf.get(key));
  if (!shelf.delete(key) && bag.length > 0) shelf.set(key, bag.pop());
  const old = pick(server.query(Chest));
  server.spawn(Chest, { items: old.items }, { owner: pick([undefined, ...server.query(Player)]) });
  server.despawn(old);
  if (random.chance(0.2)) pick(server.peers)?.kick();
});
for (;;) {
  const day = ++calendar.day;
  const saved = save.flush();
  print(`saving ${day}`);
  await saved;
  print(`saved ${day}`);
}
