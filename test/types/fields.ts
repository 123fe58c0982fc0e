import {
  type Client,
  type ClientEntity,
  command,
  createServer,
  defineGame,
  type Entity,
  entity,
  event,
  type Peer,
  type Quat,
  type ReadonlyBytes,
  singleton,
  struct,
  t,
  type Vec2,
  type Vec3,
} from "wildwire";
import { simulate } from "wildwire/testing";
import { typeOf } from "./expect.ts";

const Stack = struct({
  item: t.enum(["wood", "stone"]),
  amount: t.int().default(1),
  spot: t.position2d().default({ x: 0, y: 0 }),
});
const Player = entity({
  awake: t.bool(),
  health: t.int({ min: 0, max: 100 }).default(100),
  mana: t.float(),
  gold: t.float64(),
  position: t.position(),
  marker: t.position2d(),
  velocity: t.vector(),
  stick: t.vector2d(),
  yaw: t.angle(),
  turn: t.quaternion(),
  team: t.enum(["red", "blue"]),
  name: t.string(),
  skin: t.bytes(),
  title: t.optional(t.string()),
  goal: t.optional(t.position()),
  hand: Stack,
  pocket: t.optional(Stack),
});
const Match = singleton({ phase: t.enum(["lobby", "play"]), wind: t.vector2d() });
const Craft = command({ stack: Stack, fast: t.bool().default(false), note: t.optional(t.string()) });
const Jump = command({ height: t.float().default(1) });
const Boom = event({ at: t.position(), size: t.float().default(1) });
const game = defineGame({ entities: { Player }, singletons: { Match }, commands: { Craft, Jump }, events: { Boom } });

const server = createServer(game);
const player = server.spawn(Player, { name: "Ann", hand: { item: "wood" }, skin: new Uint8Array(4) });
declare const client: Client;
const [seen] = client.query(Player);

// Both sides read the same types.
for (const side of [player, seen]) {
  typeOf(side.awake).is<boolean>();
  typeOf(side.health).is<number>();
  typeOf(side.mana).is<number>();
  typeOf(side.gold).is<number>();
  typeOf(side.yaw).is<number>();
  typeOf(side.team).is<"red" | "blue">();
  typeOf(side.name).is<string>();
  typeOf(side.skin).is<ReadonlyBytes>();
  typeOf(side.title).is<string | undefined>();
  typeOf(side.goal).is<Readonly<Vec3> | undefined>();
  typeOf(side.hand.item).is<"wood" | "stone">();
  typeOf(side.pocket?.amount).is<number | undefined>();
  typeOf(side.toJSON()).is<Record<string, unknown>>();
}
typeOf(player.turn).is<Readonly<Quat>>();
typeOf(seen.turn).is<Readonly<Quat>>();
typeOf(player).is<Entity<typeof Player>>();
typeOf(seen).is<ClientEntity<typeof Player>>();
typeOf([player.position, player.velocity]).is<Vec3[]>();
typeOf([player.marker, player.stick]).is<Vec2[]>();
typeOf([seen.position, seen.velocity]).is<Readonly<Vec3>[]>();
typeOf([seen.marker, seen.stick]).is<Readonly<Vec2>[]>();
typeOf(server.state(Match).phase).is<"lobby" | "play">();
typeOf(client.state(Match).wind).is<Readonly<Vec2>>();

// A write replicates, or does not compile.
player.position.x += 1;
player.position = seen.position;
player.hand = { ...player.hand, amount: 2 };
player.skin = player.skin.slice();
player.title = undefined;
server.state(Match).wind.x++;
// @ts-expect-error
seen.position.x += 1;
// @ts-expect-error
seen.health = 1;
// @ts-expect-error
client.state(Match).phase = "play";
// @ts-expect-error
player.hand.amount--;
// @ts-expect-error
player.hand.spot.x++;
// @ts-expect-error
player.skin[0] = 1;
// @ts-expect-error
player.skin.fill(0);
// @ts-expect-error
player.turn.w = 1;
// @ts-expect-error
if (player.goal) player.goal.x++;
// @ts-expect-error
player.team = "green";
// @ts-expect-error
server.spawn(Player, { helth: 1 });
// @ts-expect-error
server.spawn(Player, { hand: { amount: 1 } });
// @ts-expect-error
server.spawn(Match);

// Defaults have the field's type.
// @ts-expect-error
t.enum(["a", "b"]).default("c");
// @ts-expect-error
Stack.default({ item: "iron" });
// @ts-expect-error
t.optional(t.int()).default("1");

// A payload may leave out what has a default, and arrives with all of it.
client.send(Jump);
client.send(Craft, { stack: { item: "wood" } });
server.broadcast(Boom, { at: player.position });
// @ts-expect-error
client.send(Craft);
// @ts-expect-error
client.send(Jump, { heigth: 2 });
// @ts-expect-error
client.send(Boom, { at: seen.position });
// @ts-expect-error
server.broadcast(Boom, { size: 2 });
server.onCommand(Craft, (peer, { stack, fast, note }) => {
  typeOf(peer).is<Peer>();
  typeOf(stack.amount).is<number>();
  typeOf(fast).is<boolean>();
  typeOf(note).is<string | undefined>();
  player.hand = stack;
  peer.send(Boom, { at: player.position });
});
client.onEvent(Boom, (payload) => typeOf(payload).is<{ readonly at: Readonly<Vec3>; readonly size: number }>());

client.onChange(Player, "team", (who, value, previous) => {
  typeOf(who).is<ClientEntity<typeof Player>>();
  typeOf([value, previous]).is<("red" | "blue")[]>();
});
client.onChange(Match, "phase", (match, value) => typeOf([match.phase, value]).is<("lobby" | "play")[]>());
client.onLeave(Player, (_who, reason) => typeOf(reason).is<"destroyed" | "out-of-range">());
// @ts-expect-error
client.onChange(Player, "id", () => {});

typeOf(client.interpolate(seen, "yaw")).is<number>();
typeOf(client.interpolate(seen, "position")).is<Vec3>();
typeOf(client.interpolate(seen, "turn", { x: 0, y: 0, z: 0, w: 1 })).is<Quat>();
typeOf(client.interpolate(client.state(Match), "wind")).is<Vec2>();
// @ts-expect-error
client.interpolate(seen, "nothing");

// A test finds a server's entity on a client without naming its type again.
typeOf(simulate(game).join().get(player)).is<ClientEntity<typeof Player> | undefined>();
typeOf(client.get(player.id, Player)).is<ClientEntity<typeof Player> | undefined>();
typeOf(client.get(player.id)).is<ClientEntity | undefined>();
