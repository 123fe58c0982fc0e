// Two servers that hold the same world under different ids, and a client that is passed between them by hand.

import { createServer, Random } from "wildwire";
import { hashText } from "../../src/core/hash.ts";
import { Member } from "../../src/testing/member.ts";
import { Timeline } from "../../src/testing/timeline.ts";
import { Crossings } from "../../src/zones/crossing/crossings.ts";

/** `setUp(server, side)` builds each world. Entities that are the same on both sides have the same `tag`. */
export function twoServers(game, types, setUp, { seed = 1, ...network } = {}) {
  const timeline = new Timeline();
  const errors = [];
  const invitations = new Map();
  const sides = ["west", "east"].map((url) => {
    const server = createServer(game);
    const find = (tag) => types.flatMap((type) => server.query(type)).find((entity) => entity.tag === tag);
    const crossings = new Crossings(server, { nameOf: ({ tag }) => tag, find });
    const doorkeeper = {
      entrances: [],
      route: (identity) => ({ identity }),
      redeem(key) {
        const invitation = invitations.get(key);
        return {
          identity: invitation.identity,
          onAdmitted: (connection) => crossings.expect(key, invitation, connection),
        };
      },
    };
    server.replication.store.tagAt = (slot) => hashText(server.replication.store.handleAt(slot).tag) >>> 0;
    server.onError((error) => errors.push(error));
    return { url, server, crossings, doorkeeper, find, ...setUp(server, url) };
  });
  const doors = new Map(sides.map((side) => [side.url, side]));
  const member = new Member(
    { server: sides[0].server, timeline, random: new Random(seed), doors },
    { name: "Ada" },
    network,
  );
  const { client } = member;
  client.onError((error) => errors.push(error));
  const overWire = (value) => JSON.parse(JSON.stringify(value));
  let [here, there] = sides;
  let ticks = 0;
  let keys = 0;

  const world = {
    client,
    member,
    west: sides[0],
    east: sides[1],
    here: () => here,
    eachFrame: () => {},
    /** Two frames to a tick. */
    step(count = 1) {
      for (let left = 2 * count; left > 0; left--) {
        client.update();
        timeline.advanceTo(timeline.nowMs + 1000 / 60);
        if (++ticks % 2 === 0) for (const { server } of sides) server.step(timeline.nowMs);
        if (client.connected) client.frame();
        world.eachFrame();
        if (errors.length > 0) throw errors[0];
      }
    },
    invite() {
      const key = `crossing ${++keys}`;
      const [peer] = here.server.peers;
      invitations.set(key, overWire(here.crossings.invitationFor(peer)));
      here.crossings.invite(peer, key, there.url, key);
      for (let left = 300; left > 0 && there.crossings.stateOf(key) !== "ready"; left--) world.step();
      return key;
    },
    /** `move(from, to)` copies the player's fields. */
    cross(move, { key = world.invite(), commitTicks = 2 } = {}) {
      const parcel = overWire(here.crossings.depart(here.server.peers[0]));
      const from = here.find(parcel.viewTarget);
      const to = there.find(parcel.viewTarget);
      world.step(commitTicks);
      there.crossings.arrive([{ ...parcel, key }], ([peer]) => {
        move(from, to);
        to.owner = peer;
      });
      [here, there] = [there, here];
      return here.server.peers[0];
    },
  };
  world.step(60);
  return world;
}
