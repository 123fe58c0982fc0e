import { defineGame, entity, geometry, t } from "wildwire";
import { abilitySystem, predictAbilities, serveAbilities } from "wildwire/abilities";
import { simulate } from "wildwire/testing";

export const at = (x, z, y = 0) => ({ x, y, z });

/** A system, and an actor type that faces -z and is a ball of half a metre. */
export function rules(options = {}) {
  const combat = abilitySystem({
    tags: ["State.Stunned", "State.Attacking", "State.Wet", "Effect.Poison", "Character.Monster"],
    attributes: {
      health: { initial: 100, min: 0, max: "maxHealth", fatal: true },
      maxHealth: { initial: 100, min: 1 },
      mana: { initial: 100, min: 0, max: 100, condition: "ownerOnly" },
      power: { initial: 10 },
      luck: { initial: 7, condition: "serverOnly" },
    },
    ...options,
  });
  const Fighter = entity(
    { position: t.position(), yaw: t.angle(), ...combat.fields() },
    { hitShapes: { body: { radius: 0.5 } }, persistent: true },
  );
  const Damage = combat.effect({ add: { health: ({ level }) => -10 * level } });
  return { combat, Fighter, Damage };
}

/** A server with these definitions and one player at the origin, who is granted those named in `grants`. */
export function duel(
  { combat, Fighter, Damage },
  definitions,
  { grants = [], more = [], host, recorder, ...network } = {},
) {
  const game = defineGame(combat.define({ Fighter, Damage, ...definitions }), ...more);
  const net = simulate(game, { roundTripMs: 200, ...network });
  const { server } = net;
  const world = serveAbilities(server, combat);
  const players = [];
  const frames = (seconds, each = () => {}) => {
    for (let frame = 0; frame < Math.round(seconds * 60); frame++) {
      net.run(1 / 60);
      for (const { client } of players) client.frame();
      each();
    }
  };
  const spawn = (position, options) => world.of(server.spawn(Fighter, { position }, options));
  const join = (position = at(0, 0), options = {}) => {
    const client = net.join({ recorder });
    const aimAt = (next) => {
      player.aim = next;
    };
    const player = { client, aim: undefined, aimAt, refusals: [] };
    player.abilities = predictAbilities(client, combat, { aim: () => player.aim, ...options });
    player.abilities.onRefusal(({ reason }) => player.refusals.push(reason));
    players.push(player);
    const stop = server.onJoin((peer) => {
      player.hero = spawn(position, { owner: peer });
      peer.viewTarget = player.hero.entity;
      for (const ability of grants) player.hero.grant(ability);
      stop();
    });
    frames(2);
    for (let tries = 0; player.abilities.own === undefined && tries < 10; tries++) frames(1);
    return Object.assign(player, { me: player.abilities.own });
  };
  return Object.assign(join(at(0, 0), host ? { host: server } : {}), { game, net, server, world, frames, spawn, join });
}

/** Makes a client a modified one: `change` gets each order that it sends, and returns what goes instead. */
export function tamper(client, change) {
  const send = client.send.bind(client);
  client.send = (command, payload) => {
    if (payload?.order) for (const order of [change(payload.order)].flat()) send(command, { order });
    else if (!payload?.orders) send(command, payload);
  };
}

/** Posts of 0.3 m at these places, as a kind of target. Deleting one from the map fells it. */
export function posts(places) {
  const ball = (id) => ({ from: places.get(id), to: places.get(id), radius: 0.3 });
  const touches = (meet) =>
    [...places.keys()]
      .flatMap((id) => (meet(ball(id)) ? [{ id, ...meet(ball(id)) }] : []))
      .sort((a, b) => a.distance - b.distance);
  return {
    ray: (origin, direction, metres) => touches((shape) => geometry.castRay(origin, direction, metres, shape))[0],
    overlap: (volume) => touches((shape) => geometry.overlap(volume, shape)),
    locate: (id, point) => (places.has(id) ? geometry.nearestIn(ball(id), point) : "dead"),
  };
}
