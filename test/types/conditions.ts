import {
  type Client,
  type ClientEntity,
  createServer,
  type Dormancy,
  defineGame,
  type Entity,
  entity,
  type Group,
  type Peer,
  place,
  singleton,
  t,
} from "wildwire";
import { typeOf } from "./expect.ts";

const Player = entity({
  position: t.position().othersOnly(),
  health: t.int(),
  skin: t.int().initialOnly(),
  title: t.string().initialOrOwner(),
  gold: t.int().ownerOnly().default(5),
  steps: t.float().default(1).skipOwner(),
  input: t.int().predictingOnly(),
  orders: t.enum(["hold", "charge"]).groupOnly(),
  plan: t.bool().serverOnly(),
  bag: t.list(t.int(), { maxLength: 9 }).within(10),
  brand: t.int().initialOnly().within(10),
  wires: t.int().within(10).byRule(),
});
const Tree = entity({ position: t.position(), wood: t.int().within(5) }, { relevancy: "always" });
const Match = singleton({ traitor: t.int().byRule() });
const level = [place(Tree, [{ position: { x: 0, y: 0, z: 0 }, wood: 2 }, {}])];
const server = createServer(defineGame({ entities: { Player, Tree }, singletons: { Match }, level }));
declare const client: Client;
declare const peer: Peer;

// The server always has every field.
const player = server.spawn(Player, { gold: 1, bag: [1] }, { owner: peer, group: server.createGroup().add(peer) });
typeOf(player.gold).is<number>();
typeOf(player.position.x).is<number>();
typeOf(player.orders).is<"hold" | "charge">();
typeOf(server.state(Match).traitor).is<number>();
player.bag.push(player.wires++);
server.onChange(Player, "gold", (_, gold) => typeOf(gold).is<number>());

// A client may lack any conditional field but an initial one.
const [seen] = client.query(Player);
typeOf(seen.health).is<number>();
typeOf(seen.skin).is<number>();
typeOf(seen.title).is<string>();
typeOf(seen.gold).is<number | undefined>();
typeOf(seen.steps).is<number | undefined>();
typeOf(seen.input).is<number | undefined>();
typeOf(seen.orders).is<"hold" | "charge" | undefined>();
typeOf(seen.plan).is<boolean | undefined>();
typeOf(seen.bag).is<readonly number[] | undefined>();
typeOf(seen.brand).is<number | undefined>();
typeOf(seen.wires).is<number | undefined>();
typeOf(seen.position?.x).is<number | undefined>();
typeOf(client.state(Match).traitor).is<number | undefined>();
typeOf(client.interpolate(seen, "steps")).is<number | undefined>();
// @ts-expect-error: it may be absent
client.interpolate(seen, "position").x;
client.onChange(Player, "gold", (who, gold, previous) => {
  typeOf(who).is<ClientEntity<typeof Player>>();
  typeOf(gold).is<number | undefined>();
  typeOf(previous).is<number | undefined>();
});

// Rules and settings need no annotations.
server.setRelevancyRule(Player, (viewer, other, byDefault) => {
  typeOf(other).is<Entity<typeof Player>>();
  return byDefault && viewer.viewTarget?.is(Player) === true && viewer.viewTarget.gold > other.gold;
});
server.setFieldRule(Player, "wires", (_, other) => other.health > 0, { everySeconds: 2 });
server.setFieldRule(Match, "traitor", (viewer, match) => viewer.id === match.traitor);
server.invalidate(player);
server.invalidate(peer);
server.invalidate(server.state(Match));
const tree = server.spawn(Tree, {}, { instigator: player, dormancy: "dormant" });
tree.net.attachTo(player, { x: 0, y: 1, z: 0 });
peer.viewTarget = tree.net.parent;
typeOf(tree.net.dormancy).is<Dormancy>();
typeOf(tree.net.group).is<Group | undefined>();
typeOf(server.explain(peer, tree).lastSentAt).is<number | undefined>();

// @ts-expect-error: a rule answers true or false
server.setRelevancyRule(Player, () => undefined);
// @ts-expect-error: there is no such field
server.setFieldRule(Player, "wirez", () => true);
// @ts-expect-error: it follows from setDormantFor
tree.net.dormancy = "partial";
// @ts-expect-error: there is no such relevancy
tree.net.relevancy = "near";
// @ts-expect-error: wood is a number
place(Tree, [{ wood: "oak" }]);
// @ts-expect-error: only the server has settings
seen.net;
