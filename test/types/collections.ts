import {
  type ClientEntity,
  command,
  createServer,
  defineGame,
  type Entity,
  entity,
  event,
  onElements,
  place,
  type RowOf,
  singleton,
  struct,
  t,
  table,
} from "wildwire";
import { simulate } from "wildwire/testing";
import { typeOf } from "./expect.ts";

const Items = table({ tags: t.set(t.enum(["fuel", "ore"])).default([]) }, { wood: { tags: ["fuel"] }, iron: {} });
type Item = RowOf<typeof Items>;
type StackValue = { readonly item: Item; readonly amount: number };

const Stack = struct({ item: t.row(Items), amount: t.int({ min: 1, max: 999 }).default(1) });
const Player = entity({
  position: t.position(),
  bag: t.list(Stack, { maxLength: 30 }).ownerOnly(),
  moods: t.map(t.string(), t.enum(["calm", "angry"])),
  grid: t.list(t.list(t.int())).default([[1], []]),
  path: t.optional(t.list(t.vector2d())),
  stats: struct({ level: t.int(), perks: t.set(t.enum(["swift", "tough"])) }),
  pockets: t.map(t.int(), t.list(Stack)),
  get friends() {
    return t.set(t.ref(Player));
  },
});
const Chest = entity({ position: t.position(), items: t.list(Stack, { maxLength: 40 }).within(10) });
const Match = singleton({ order: t.list(t.ref(Player)) });
const Take = command({ chest: t.ref(Chest), slot: t.int({ min: 0, max: 39 }) }, { maxPerSecond: 10 });
const Sell = command({ stacks: t.list(Stack), prices: t.map(t.row(Items), t.int()).default([]) });
const Dropped = event({ stacks: t.list(Stack) });
const game = defineGame({
  entities: { Player, Chest },
  singletons: { Match },
  commands: { Take, Sell },
  events: { Dropped },
  tables: { Items },
  level: [place(Chest, [{ items: [{ item: Items.iron }] }])],
});

const server = createServer(game);
const player = server.spawn(Player, { moods: [["ann", "calm"]], stats: { level: 1, perks: ["swift"] } });
const chest = server.spawn(Chest, { items: [{ item: Items.wood, amount: 3 }] });

server.onCommand(Take, (_peer, { chest, slot }) => {
  if (chest) player.bag.push(...chest.items.splice(slot, 1));
});
server.onCommand(Sell, (peer, { stacks, prices }) => {
  typeOf(stacks).is<readonly StackValue[]>();
  typeOf(prices).is<ReadonlyMap<Item, number>>();
  chest.items = [...stacks];
  peer.send(Dropped, { stacks: player.bag });
});

typeOf(Items.wood.tags).is<ReadonlySet<"fuel" | "ore">>();
typeOf(chest.items[0]).is<StackValue>();
typeOf(chest.items.map(({ amount }) => amount)).is<number[]>();
typeOf(player.moods.get("ann")).is<"calm" | "angry" | undefined>();
typeOf([...player.friends]).is<Entity<typeof Player>[]>();
typeOf(server.state(Match).order[0]).is<Entity<typeof Player> | undefined>();

chest.items.push({ item: Items.iron });
chest.items[0] = { ...chest.items[0], amount: 2 };
chest.items = chest.items.filter(({ item }) => item !== Items.wood);
chest.items = player.bag;
chest.items = [];
chest.items.length = 0;
chest.items.sort((a, b) => a.amount - b.amount).reverse();
player.moods = new Map([["bob", "angry"]]);
player.grid[0][0]++;
player.grid[1] = [1, 2];
player.grid = [[1], [2]];
player.grid.push([3]);
player.path = [{ x: 1, y: 2 }];
player.path?.push({ x: 3, y: 4 });
player.path = undefined;
player.stats.perks.add("tough");
player.stats = { ...player.stats, level: 2 };
player.stats = { level: 1, perks: new Set(["swift"]) };
player.pockets
  .set(1, [{ item: Items.wood }])
  .get(1)
  ?.pop();
player.friends = new Set([player]);

// @ts-expect-error A struct is replaced whole.
chest.items[0].amount--;
// @ts-expect-error So is one that holds a collection.
player.stats.perks = new Set();
// @ts-expect-error So is a vector in a list.
for (const point of player.path ?? []) point.x++;
// @ts-expect-error A stack needs an item.
chest.items.push({ amount: 2 });
// @ts-expect-error The elements are stacks.
chest.items = [1];
// @ts-expect-error There is no such mood.
player.moods.set("ann", "sad");
// @ts-expect-error Nor in a new map.
player.moods = new Map([["ann", "sad"]]);
// @ts-expect-error A chest is not a player.
player.friends.add(chest);
// @ts-expect-error A key cannot be absent.
player.friends.add(undefined);
// @ts-expect-error Text is not a list.
entity({ letters: t.list(t.string()).default("abc") });
// @ts-expect-error Nor when spawning.
server.spawn(Player, { grid: "abc" });
// @ts-expect-error The elements need a field.
t.list(Chest);

const client = simulate(game).join();
const [seen] = client.query(Player);
typeOf(client.get(chest)?.items).is<readonly StackValue[] | undefined>();
typeOf(seen.bag).is<readonly StackValue[] | undefined>();
typeOf(seen.grid).is<readonly (readonly number[])[]>();
typeOf(seen.friends).is<ReadonlySet<ClientEntity<typeof Player>>>();
client.send(Sell, { stacks: seen.bag ?? [] });
// @ts-expect-error A conditional collection may be absent.
seen.bag.length;
// @ts-expect-error A client's lists are read-only.
seen.grid[0].push(1);
// @ts-expect-error So are its maps.
seen.moods.clear();
// @ts-expect-error A collection without a default is needed.
client.send(Sell, {});

onElements(client, Chest, "items", {
  add: (entity, stack, at) =>
    typeOf([entity, stack, at] as const).is<readonly [ClientEntity<typeof Chest>, StackValue, number]>(),
});
onElements(server, Player, "moods", {
  change: (_player, _mood, name, previous) =>
    typeOf([name, previous] as const).is<readonly [string, "calm" | "angry"]>(),
});
onElements(server, Player, "friends", { remove: (_player, friend) => typeOf(friend).is<Entity<typeof Player>>() });
onElements(server, Player, "path", { add: (_player, point) => typeOf(point.x).is<number>() });
server.onChange(Chest, "items", (_chest, items) => typeOf(items).is<readonly StackValue[]>());
client.onChange(Chest, "items", (_chest, items) => typeOf(items).is<readonly StackValue[] | undefined>());

const shared = { add: (entity: { readonly id: number }, stack: StackValue): number => entity.id + stack.amount };
onElements(server, Chest, "items", shared);
onElements(client, Chest, "items", shared);
// @ts-expect-error A position has no elements.
onElements(client, Chest, "position", {});
// @ts-expect-error There is no such callback.
onElements(server, Chest, "items", { added: () => {} });
