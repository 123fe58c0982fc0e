import { expect, test } from "vitest";
import { createTiles } from "wildwire";
import { foliageTargets } from "wildwire/foliage";
import { at, defineGrove, EAST, grid, grove, on, Player, Tree } from "./grove.ts";

const EYE = at(10, 1, 10);
const WEST = at(-1, 0, 0);

test("looking tells an instance's kind and whether it can be used, with no entity and no traffic", () => {
  const { join, play, server } = grove();
  const [ann, idle] = [join({ foliage: () => ({ canUse: ({ kind }) => kind.name !== "willow" }) }), join()];
  play(10);
  const sent = () => [ann, idle].map(({ client }) => client.bytesSent);
  const before = sent();
  const told = (focus) => [focus?.instance.kind.name, focus?.isUsable, focus?.obstacle];
  play(10, () => {
    expect(told(ann.view.look(EYE, EAST))).toEqual(["pine", true, undefined]);
    expect(told(ann.view.look(EYE, WEST))).toEqual(["berry", true, undefined]);
    expect(told(ann.view.look(EYE, at(0, 0, 1)))).toEqual(["willow", false, "not-usable"]);
    expect(told(ann.view.look(EYE, at(0, 0, -5)))).toEqual(["cliff", false, "not-usable"]);
    expect(told(ann.view.look(at(10, 1, 15), at(0, 0, 1)))).toEqual(["berry", false, "too-far"]);
    expect(ann.view.look(EYE, at(0, 1, 0))).toBeUndefined();
  });
  expect(ann.view.look(EYE, EAST).instance.kind.wood).toBe(3);
  expect(Math.abs(sent()[0] - before[0] - (sent()[1] - before[1]))).toBeLessThan(20);
  expect([server.count(Tree), ann.client.count()]).toEqual([0, 2]);
});

test("a hit shows a stand-in at once, which an entity at the very same transform replaces", () => {
  const { join, film, pine, forest } = grove();
  const [ann, bob] = [join(), join()];
  const heard = [];
  for (const { view } of [ann, bob]) view.onHit(({ instance }, isOwn) => heard.push([instance.id, isOwn]));
  ann.view.hit(ann.view.look(EYE, EAST));
  expect(heard).toEqual([[pine.id, true]]);
  expect(film(ann, pine, 1)).toEqual(["stand-in", "entity"]);
  expect(heard.slice(1)).toEqual([[pine.id, false]]);
  for (const entity of [forest.entityOf(pine), ann.view.entityOf(pine), bob.view.entityOf(pine)]) {
    expect(entity.toJSON()).toMatchObject({ position: pine.position, scale: pine.scale, health: 20, isBurning: false });
    expect(entity.rotation.y).toBeCloseTo(pine.rotation.y, 4);
  }
});

test("two requests for one instance make one entity, and both hits count", () => {
  const { join, play, pine, server } = grove();
  const players = [join(), join()];
  for (const { view } of players) view.hit(on(pine));
  play(1);
  expect(server.query(Tree).map(({ health }) => health)).toEqual([10]);
  expect(players.map(({ sees }) => sees(pine))).toEqual(["entity", "entity"]);
});

test("one swing hits each instance once, and may hit several, whatever a client sends", () => {
  const defined = defineGrove();
  const { join, play, pine, willow, server } = grove({ defined });
  const { view, client } = join();
  view.hit([on(pine), on(willow), on(pine)]);
  const twice = Array(2).fill({ tile: 0, index: pine.id, point: at(1e6, 0, 0) });
  client.send(defined.Forest.definitions.commands.FoliageSwing, { targets: twice });
  play(1);
  expect(server.query(Tree).map(({ health }) => health)).toEqual([10, 20]);
});

test("the server's own actors swing through the same swap, held to reach and rate", () => {
  const { forest, server, play, pine, willow, farPine } = grove();
  const machine = server.spawn(Player, { position: at(10, 0, 10) });
  const felled = [];
  forest.onFell(({ instance, by, entity }) => felled.push([instance.id, by, entity.health]));
  const saw = { damage: 12.5, swingsPerSecond: 1 };
  expect(forest.swing(machine, [pine, pine, willow, farPine], saw).map(({ entity }) => entity.health)).toEqual([
    17.5, 17.5,
  ]);
  play(1.9, () => forest.swing(machine, [pine], saw));
  expect(forest.entityOf(pine).health).toBe(5);
  play(3, () => forest.swing(machine, [pine], saw));
  expect(felled).toEqual([[pine.id, machine, 0]]);
});

test.each([
  ["too-far", {}, ({ farPine }) => farPine],
  ["no-tool", { tool: undefined }, ({ pine }) => pine],
  ["not-usable", { canUse: () => false }, ({ pine }) => pine],
  ["not-usable", { tool: () => ({ damage: ({ kind }) => (kind.name === "pine" ? 0 : 5) }) }, ({ pine }) => pine],
])("a hit that is refused as %s brings the instance back (%#)", (reason, options, pick) => {
  const world = grove(options);
  const ann = world.join();
  ann.view.hit(on(pick(world)));
  expect(world.film(ann, pick(world), 0.3)).toEqual(["stand-in", "instance"]);
  expect([ann.refusals, world.server.count(Tree)]).toEqual([[reason], 0]);
});

test("a client gains nothing by swinging faster, or at more than its tool can hit", () => {
  const { join, play, forest, pine, willow } = grove({ tool: { damage: 1, swingsPerSecond: 2, maxTargets: 1 } });
  const ann = join();
  play(5, () => ann.view.hit([on(pine), on(willow)]));
  play(1);
  expect(30 - forest.entityOf(pine).health).toBe(11);
  expect([forest.entityOf(willow), new Set(ann.refusals)]).toEqual([undefined, new Set(["too-many", "too-fast"])]);
});

test("requests for what does not exist, or is far away, make no tile and no entity", () => {
  const defined = defineGrove();
  const { join, play, forest, cliff, pine } = grove({ defined });
  const ann = join();
  const { FoliageSwing, FoliageUse, FoliageDoubt } = defined.Forest.definitions.commands;
  play(12);
  const before = forest.counts;
  for (const [tile, index] of [
    [2 ** 30 - 1, 0],
    [3000, 0],
    [0, 65_535],
    [0, cliff.id],
  ]) {
    ann.client.send(FoliageSwing, { targets: [{ tile, index, point: EYE }] });
    ann.client.send(FoliageUse, { tile, index, action: "gather" });
    ann.client.send(FoliageDoubt, { tile, index, stamp: 5 });
    play(0.5);
  }
  ann.view.gather(pine);
  play(0.5);
  expect([forest.counts, ann.client.connected, ann.refusals.at(-1)]).toEqual([before, true, "not-usable"]);
});

test("a client cannot ask what stands in tiles that it is not near", () => {
  const defined = defineGrove();
  const { join, play, pine, lonePine } = grove({ defined });
  const { client } = join();
  const { commands, events } = defined.Forest.definitions;
  const answered = [];
  client.onEvent(events.FoliageStands, ({ tile }) => answered.push(tile));
  const [near, far] = [pine, lonePine].map(({ position }) => grid.tileAt(position).id);
  for (const tile of [near, far]) client.send(commands.FoliageDoubt, { tile, index: 0, stamp: 5 });
  play(1);
  expect(answered).toEqual([near]);
});

test("a stand-in that hears nothing gives way to the instance after 2.5 s, and a late entity still takes over", () => {
  const { join, film, net, pine } = grove();
  const ann = join();
  net.setConditions({ loss: 1 });
  ann.view.hit(on(pine));
  expect(film(ann, pine, 2.4)).toEqual(["stand-in"]);
  expect(film(ann, pine, 0.2)).toEqual(["stand-in", "instance"]);
  net.heal();
  expect(film(ann, pine, 3)).toEqual(["instance", "entity"]);
});

test("a gatherable swaps when it is aimed at within 2.5 m, and is picked without a tool", () => {
  const { join, play, film, forest, berry, farBerry } = grove({ tool: undefined });
  const ann = join();
  const pickers = [];
  forest.onFell(({ peer }) => pickers.push(peer.id));
  play(1, () => ann.view.aim(at(10, 1, 15), at(0, 0, 1)) && ann.view.aim(EYE, EAST));
  expect(forest.counts.entities).toBe(0);
  play(1, () => ann.view.aim(EYE, WEST));
  expect([ann.sees(berry), forest.entityOf(berry).health]).toEqual(["entity", 1]);
  for (const each of [berry, berry, farBerry]) ann.view.gather(each);
  expect(film(ann, berry, 1)).toEqual(["entity", undefined]);
  expect([pickers, ann.refusals]).toEqual([[ann.client.peerId], ["gone", "too-far"]]);
});

test("after a quiet time the entity is an instance again, which keeps its damage unless its kind heals", () => {
  const { join, film, play, forest, server, pine, willow } = grove({ quietSeconds: 5 });
  const ann = join();
  ann.view.hit([on(pine), on(willow)]);
  expect(film(ann, pine, 5)).toEqual(["stand-in", "entity"]);
  expect(film(ann, pine, 1)).toEqual(["entity", "instance"]);
  expect([server.count(Tree), ann.client.count(Tree)]).toEqual([0, 0]);
  ann.view.hit([on(pine), on(willow)]);
  play(1);
  expect([pine, willow].map((each) => forest.entityOf(each).health)).toEqual([10, 20]);
});

test("an entity goes back to data when its tile unloads, and the tile is freed", () => {
  const { join, play, move, forest, server, pine } = grove();
  const ann = join();
  forest.hit(pine, 4);
  move(ann, at(-1000, 0, 0));
  play(1);
  expect([server.count(Tree), ann.sees(pine)]).toEqual([0, undefined]);
  ann.client.close();
  play(12);
  expect(forest.counts).toEqual({ felled: 0, entities: 0, tiles: 0 });
  expect(forest.swap(pine).health).toBe(26);
});

test("going back to data is never taken for a felling, even if the news is lost and other entities come", () => {
  const { join, film, play, net, forest, pine, willow } = grove({ quietSeconds: 1 });
  const ann = join();
  forest.hit(pine, 1);
  play(0.5);
  net.setConditions({ loss: 1 });
  play(3);
  forest.hit(willow, 1);
  net.heal();
  expect(film(ann, pine, 3)).toEqual(["entity", "instance"]);
});

test.each([
  ["sets its health to zero", (entity) => Object.assign(entity, { health: 0 })],
  ["despawns it", (entity, server) => server.despawn(entity)],
])("an entity is felled once if the game %s, in the tick of its swap or later", (_how, destroy) => {
  const { play, forest, server, pine, willow } = grove();
  const felled = [];
  forest.onFell(({ instance }) => felled.push(instance.id));
  const older = forest.swap(willow);
  play(0.2);
  server.after(0, () => [older, forest.swap(pine)].map((entity) => destroy(entity, server)));
  play(0.2);
  expect([felled, server.count(Tree), forest.swap(pine)]).toEqual([[willow.id, pine.id], 0, undefined]);
});

test("a handler that hits again cannot fell an instance twice", () => {
  const { forest, pine } = grove();
  const felled = [];
  forest.onHit(({ instance }) => forest.hit(instance, 10));
  forest.onFell(({ instance }) => felled.push(instance.id));
  forest.hit(pine, 10);
  expect([felled, forest.counts.felled]).toEqual([[pine.id], 1]);
});

test("the game's spawn handlers find the swap made, and an entity that the game spawns itself is no instance", () => {
  const { join, play, forest, server, pine, berry } = grove();
  const ann = join();
  const found = [];
  server.onSpawn(Tree, (entity) => found.push([forest.instanceOf(entity)?.id, forest.swap(pine) === entity]));
  forest.hit(pine, 1);
  server.spawn(Tree);
  play(1);
  expect(found).toEqual([
    [pine.id, true],
    [undefined, false],
  ]);
  expect([berry.id, ann.sees(berry), server.count(Tree)]).toEqual([0, "instance", 2]);
});

/** The set's records are applied only in frames, so one a frame behind many others is a set that lags its entities. */
function withSlowSet() {
  const world = grove();
  let isHeld = false;
  const ann = world.join();
  const { FoliageGone } = world.forest.definition.definitions.mirroredSets;
  ann.client.onMirroredSet(FoliageGone, {
    get perFrame() {
      return isHeld ? 0 : 256;
    },
  });
  return { ...world, ann, hold: (is) => (isHeld = is) };
}

test("a felled tree does not come back between its entity's leaving and its record's arrival", () => {
  const { ann, hold, film, play, forest, pine } = withSlowSet();
  forest.hit(pine, 1);
  play(1);
  hold(true);
  forest.hit(pine, Infinity);
  expect(film(ann, pine, 5)).toEqual(["entity", undefined]);
  hold(false);
  expect(film(ann, pine, 5)).toEqual([undefined]);
});

test("a tree that falls to one hit goes from stand-in to nothing, though no entity is ever seen", () => {
  const { ann, hold, film, berry } = withSlowSet();
  hold(true);
  ann.view.hit(on(berry));
  expect(film(ann, berry, 5)).toEqual(["stand-in", undefined]);
});

test("a felling and a respawn that cancel out leave the tree standing, also where its entity was seen to go", () => {
  const { join, film, play, forest, pine } = grove();
  const [near, far] = [join(), join({ at: [150, 0, 10] })];
  forest.hit(pine, 1);
  play(10);
  const records = [];
  far.client.onMirroredSet(forest.definition.definitions.mirroredSets.FoliageGone, { add: (key) => records.push(key) });
  records.length = 0;
  forest.hit(pine, Infinity);
  forest.regrow(pine);
  expect(film(near, pine, 3)).toEqual(["entity", undefined, "instance"]);
  expect([records, far.sees(pine)]).toEqual([[], "instance"]);
});

test("an old record does not hide the entity of a tree that has grown again", () => {
  const { ann, hold, film, play, forest, pine } = withSlowSet();
  hold(true);
  forest.hit(pine, Infinity);
  play(1);
  forest.regrow(pine);
  forest.hit(pine, 1);
  expect(film(ann, pine, 1)).toEqual(["instance", "entity"]);
  hold(false);
  expect(film(ann, pine, 1)).toEqual(["entity"]);
});

test("a client that sees foliage further than entities has the instance until it is felled", () => {
  const { join, film, move, forest, farPine } = grove();
  const ann = join();
  forest.hit(farPine, 1);
  expect(film(ann, farPine, 1)).toEqual(["instance"]);
  move(ann, at(90, 0, 10));
  expect(film(ann, farPine, 1)).toEqual(["instance", "entity"]);
  move(ann, at(10, 0, 10));
  expect(film(ann, farPine, 1)).toEqual(["entity", "instance"]);
  forest.hit(farPine, Infinity);
  expect(film(ann, farPine, 1)).toEqual(["instance", undefined]);
});

test("a late joiner is never shown a felled tree, however few records a frame applies", () => {
  const { join, play, forest, pine, willow, berry, cliff } = grove();
  for (const each of [pine, berry]) forest.hit(each, Infinity);
  forest.hit(willow, 1);
  const late = join({ wait: 0, foliage: () => ({ maxChangesPerFrame: 1 }) });
  play(3, () => expect([late.sees(pine), late.sees(berry)]).toEqual([undefined, undefined]));
  expect([late.sees(willow), late.sees(cliff)]).toEqual(["entity", "instance"]);
});

test("what is gone is kept for a tile that loads late", () => {
  const { join, film, play, forest, farPine } = grove();
  const wanted = [];
  const ann = join({
    foliage(client) {
      const tiles = createTiles(client, grid, { radiusMetres: 1 });
      tiles.keepAround(() => wanted);
      return { tiles };
    },
  });
  forest.hit(farPine, Infinity);
  play(1);
  wanted.push(farPine.position);
  expect(film(ann, farPine, 1)).toEqual([undefined]);
  forest.regrow(farPine);
  expect(film(ann, farPine, 1)).toEqual([undefined, "instance"]);
});

test("a client hears nothing of fellings in tiles that are far from it", () => {
  const { join, play, forest, lonePine } = grove();
  const clients = [join(), join({ at: [1000, 0, 20] })].map(({ client }) => client);
  const bytesIn = (act) => {
    const before = clients.map(({ bytesReceived }) => bytesReceived);
    play(10, act);
    return clients.map(({ bytesReceived }, i) => bytesReceived - before[i]);
  };
  play(10);
  const [quiet, busy] = [bytesIn(), bytesIn(() => forest.regrow(lonePine) || forest.hit(lonePine, Infinity))];
  expect(Math.abs(busy[0] - quiet[0])).toBeLessThan(10);
  expect(busy[1] - quiet[1]).toBeGreaterThan(2000);
});

test("a change that a client has missed is found by checksum and repaired", () => {
  const { join, film, net, server, forest, farPine } = grove();
  const ann = join();
  const { FoliageGone } = forest.definition.definitions.mirroredSets;
  server.mirroredSet(FoliageGone, grid.tileAt(farPine.position).id).forceDrift(net.peerOf(ann.client));
  forest.hit(farPine, Infinity);
  expect(film(ann, farPine, 1)).toEqual(["instance"]);
  expect(film(ann, farPine, 6)).toEqual(["instance", undefined]);
});

test("closing takes away all that a client showed", () => {
  const { join, play, forest, pine, willow, cliff } = grove();
  const ann = join();
  forest.hit(pine, 1);
  play(1);
  ann.view.hit(on(willow));
  ann.view.close();
  play(1);
  expect([pine, willow, cliff].map(ann.sees)).toEqual([undefined, undefined, undefined]);
});

test("the adapter for abilities traces on both sides, and checks a claim against what stands", () => {
  const { join, net, forest, pine, berry, willow, lonePine } = grove();
  const ann = join();
  const claimant = { peer: net.peerOf(ann.client), shownTime: 0 };
  for (const targets of [foliageTargets(forest), foliageTargets(ann.view)]) {
    expect(targets.ray(EYE, EAST, 5)).toEqual({ id: pine.id, point: at(11.5, 1, 10) });
    expect(targets.ray(EYE, WEST, 5)).toBeUndefined();
    expect(targets.overlap({ from: EYE, to: EYE, radius: 1.55 }).map(({ id }) => id)).toEqual([berry.id, pine.id]);
  }
  forest.hit(willow, Infinity);
  const located = [pine.id, willow.id, lonePine.id, 999, -1, 0.5].map((id) =>
    foliageTargets(forest).locate(id, EYE, claimant),
  );
  expect(located).toEqual([at(11.5, 1, 10), "dead", "unseen", "missed", "unseen", "missed"]);
});

test("a hit is not heard by a player from whom the hitter is concealed", () => {
  const { net, server, forest, join, play, pine } = grove();
  const [ann, friend, foe] = [join(), join(), join()];
  const [annPeer, foePeer] = [ann, foe].map(({ client }) => net.peerOf(client));
  server.setRelevancyRule(Player, (peer, player) => peer !== foePeer || player.owner === peer);
  const heard = [];
  for (const [name, { view }] of Object.entries({ friend, foe })) view.onHit(() => heard.push(name));
  play(0.5);
  expect(server.peers.map((peer) => server.isConcealed(peer, annPeer.viewTarget))).toEqual([false, false, true]);
  forest.hit(pine, 1, { peer: annPeer });
  play(0.5);
  expect(heard).toEqual(["friend"]);
});
