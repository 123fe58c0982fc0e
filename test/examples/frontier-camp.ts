import { getRow } from "wildwire";
import { simulate } from "wildwire/testing";
import { Items } from "../../examples/frontier/items/shared.ts";
import { Hold, Refused } from "../../examples/frontier/players/shared.ts";
import { createWorld } from "../../examples/frontier/world.ts";

/** Stacks as text, such as "wood 30". */
export const listed = (stacks) => stacks?.map(({ item, amount }) => `${item.name} ${amount}`);
export const uidOf = (stacks, name) => stacks.find(({ item }) => item.name === name).uid;

/** With only the herds at the camp, which is much quicker to simulate. */
export const smallWorld = (options) => createWorld({ creatureCount: 16, ...options });

/** Frontier on a poor link. Its creatures never rest, so each step runs for a while instead of settling. */
export async function camp() {
  const net = simulate(await smallWorld(), { roundTripMs: 60, loss: 0.05 });
  const { server } = net;
  let lastUid = 1000;

  /** A player with an empty bag, who stands `metres` east of an entity. */
  function join(near, metres = 1, name = "Ada") {
    const beside = ({ position: { x, y, z } }, east) => ({ x: x + east, y, z });
    const client = net.join({ name, at: Object.values(beside(near, metres)) });
    const refusals = [];
    client.onEvent(Refused, ({ reason }) => refusals.push(reason));
    net.run(2);
    const player = net.peerOf(client).viewTarget;
    player.bag.splice(0);
    net.run(0.5);
    return {
      client,
      player,
      sees: (entity) => client.get(entity),
      bag: () => listed(client.viewTarget.bag),
      goTo(entity, east = 1) {
        server.teleport(player, beside(entity, east));
        net.run(1);
      },
      /** Sends a command, and returns the server's refusal if there is one. */
      does(command, payload) {
        client.send(command, payload);
        net.run(1);
        return refusals.pop();
      },
      /** Puts a new stack into the bag, and returns its id. */
      gets(item, amount = 1) {
        player.bag.push({ item: getRow(Items, item), amount, uid: ++lastUid });
        return lastUid;
      },
      holds(item) {
        const uid = this.gets(item);
        this.does(Hold, { uid });
        return uid;
      },
    };
  }
  return { net, server, join };
}
