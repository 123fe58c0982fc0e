import { expect, test } from "vitest";
import { memorySave } from "wildwire/saves";
import { simulate } from "wildwire/testing";
import { Chest, Take } from "../../examples/frontier/chests/shared.ts";
import { Farm } from "../../examples/frontier/farms/shared.ts";
import { recordDeed } from "../../examples/frontier/goals/server.ts";
import { Journal } from "../../examples/frontier/goals/shared.ts";
import { Hold, Player, Tool } from "../../examples/frontier/players/shared.ts";
import { Pole } from "../../examples/frontier/power/shared.ts";
import { Crate } from "../../examples/frontier/yard/shared.ts";
import { listed, smallWorld, uidOf } from "./frontier-camp.ts";

test("after a restart the world and a returning guest are as they were, and nothing is given out twice", async () => {
  const disk = memorySave();
  const start = () => smallWorld({ load: (server) => disk.open(server) });
  const net = simulate(await start(), { reconnect: true });
  const [supplies] = net.server.query(Chest);
  const { x, y, z } = supplies.position;
  const client = net.join({ account: "guest:ada", at: [x + 1.5, y, z] });
  net.run(1);
  client.send(Take, { chest: client.get(supplies), uid: uidOf(supplies.contents, "wood"), amount: 4 });
  client.send(Hold, { uid: uidOf(client.viewTarget.bag, "axe") });
  recordDeed(net.server, net.server.query(Player)[0], "sell");
  net.server.query(Farm)[0].crops.clear();
  const [generator, , meadow] = net.server.query(Pole);
  generator.wires = [meadow];
  net.run(3);

  const world = ({ server } = net) => ({
    chests: server.query(Chest).map(({ contents }) => listed(contents)),
    crops: server.query(Farm)[0].crops.size,
    wires: [...server.query(Pole)[0].wires].map(({ name }) => name),
    crates: server
      .query(Crate)
      .map(({ position }) => `${position.x.toFixed(1)} ${position.z.toFixed(1)}`)
      .sort(),
  });
  const guest = ({ bag, coins, position } = client.viewTarget) => ({
    bag: listed(bag),
    coins,
    x: position.x.toFixed(1),
    deeds: [...client.query(Journal)[0].deeds],
    tools: client.query(Tool).map(({ item }) => item.name),
  });
  const before = [world(), guest()];
  expect(guest()).toMatchObject({ bag: ["axe 1", "wood 4"], coins: 60, tools: ["axe"] });

  net.server.close(undefined, { restart: true });
  net.restart(await start());
  net.run(3);
  expect([world(), guest()]).toEqual(before);

  const newcomer = net.join({ account: "guest:bo" });
  net.run(1);
  const stacks = [newcomer.viewTarget.bag, client.viewTarget.bag, net.server.query(Chest)[0].contents].flatMap(
    (list) => [...list],
  );
  expect(new Set(stacks.map(({ uid }) => uid)).size).toBe(stacks.length);
});
