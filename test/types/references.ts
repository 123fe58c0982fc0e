import {
  type Client,
  type ClientEntity,
  command,
  createServer,
  defineGame,
  type Entity,
  entity,
  struct,
  t,
} from "wildwire";
import { typeOf } from "./expect.ts";

const Player = entity({
  health: t.int(),
  get target() {
    return t.ref(Player);
  },
  get pet() {
    return t.ref(Pet);
  },
  get order() {
    return t.optional(struct({ guard: t.ref(Player), urgent: t.bool().default(false) }));
  },
  looking: t.ref(),
});
const Pet = entity({ hunger: t.float(), master: t.ref(Player) });
const Rock = entity({ position: t.position() });
const Tree = entity({ position: t.position(), wood: t.int() });
const Feed = command({ pet: t.ref(Pet), from: t.ref() });

const server = createServer(defineGame({ entities: { Player, Pet, Rock, Tree }, commands: { Feed } }));
const player = server.spawn(Player);
const pet = server.spawn(Pet, { master: player }, { owner: player });
declare const client: Client;
const [seen] = client.query(Player);

// References can be followed to any depth, on each side to that side's entities.
typeOf(player.target).is<Entity<typeof Player> | undefined>();
typeOf(player.pet?.master?.order?.guard?.pet?.hunger).is<number | undefined>();
typeOf(player.looking).is<Entity | undefined>();
typeOf(seen.pet).is<ClientEntity<typeof Pet> | undefined>();
typeOf(seen.pet?.master?.target?.health).is<number | undefined>();
player.pet = pet;
player.looking = pet;
pet.master = undefined;
player.order = { guard: player, urgent: true };
if (player.target) player.target.health--;
client.send(Feed, { pet: seen.pet, from: seen });
server.onCommand(Feed, (peer, payload) => {
  if (payload.pet?.owner === peer) payload.pet.hunger = 0;
  peer.viewTarget = payload.pet;
});
// @ts-expect-error
player.target = pet;
// @ts-expect-error
player.target = seen;
// @ts-expect-error
client.send(Feed, { pet });
// @ts-expect-error
if (seen.target) seen.target.health--;
// @ts-expect-error
t.ref(Feed);

// Having all the fields of another type does not make an entity one of that type.
// @ts-expect-error
export const rock: Entity<typeof Rock> = server.spawn(Tree);

// is() narrows, both ways.
const unknown = server.get(1);
// @ts-expect-error
unknown?.health;
if (unknown?.is(Player)) typeOf(unknown.health).is<number>();
if (client.viewTarget?.is(Pet)) typeOf(client.viewTarget.master?.health).is<number | undefined>();
if (seen.looking?.is(Rock)) typeOf(client.interpolate(seen.looking, "position").x).is<number>();
if (unknown?.is(Tree)) typeOf(client.get(unknown)?.wood).is<number | undefined>();
for (const thing of [...server.query(Rock), ...server.query(Tree), pet]) {
  if (thing.is(Rock)) typeOf(thing.position.x).is<number>();
  else if (thing.is(Tree)) typeOf(thing.wood).is<number>();
  else typeOf(thing.hunger).is<number>();
}
for (const thing of [...client.query(Rock), ...client.query(Tree)]) {
  if (!thing.is(Rock)) typeOf(thing.wood).is<number>();
}

// A player's entity is found from its peer without a cast.
server.onJoin((peer) => {
  if (peer.viewTarget?.is(Player)) peer.viewTarget.health = 1;
  typeOf(server.ownedBy(peer, Pet)).is<Entity<typeof Pet>[]>();
});
