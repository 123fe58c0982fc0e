import { expect, test } from "vitest";
import { Said, Say } from "../../examples/frontier/chat/shared.ts";
import { Chest } from "../../examples/frontier/chests/shared.ts";
import { recordDeed } from "../../examples/frontier/goals/server.ts";
import { GOALS, Journal, nextGoal } from "../../examples/frontier/goals/shared.ts";
import { camp } from "./frontier-camp.ts";

/** Ada, and Bo who is too far away to see her. */
async function apart() {
  const { net, server, join } = await camp();
  const [chest] = server.query(Chest);
  const [ada, bo] = [join(chest), join(chest, 400, "Bo")];
  const heard = [];
  bo.client.onEvent(Said, ({ name, text }) => heard.push([name, text]));
  net.run(0.5);
  heard.length = 0;
  return { net, server, ada, bo, heard };
}

test("deeds count in any order, each goal pays once, and everyone hears who has reached them all", async () => {
  const { net, server, ada, bo, heard } = await apart();
  const coins = ada.player.coins;
  for (const { deed, count } of GOALS.slice(1).reverse()) {
    for (let times = 0; times < count + 2; times++) recordDeed(server, ada.player, deed);
  }
  net.run(1);
  expect(nextGoal(ada.client.query(Journal)[0].deeds)).toBe(GOALS[0]);
  expect([heard, bo.client.count(Journal)]).toEqual([[], 0]);

  for (let times = 0; times < 10; times++) recordDeed(server, ada.player, GOALS[0].deed);
  net.run(1);
  expect(ada.player.coins - coins).toBe(390);
  expect(heard).toEqual([[undefined, "Ada has tamed the frontier!"]]);
});

test("a line of chat reaches everyone as one line, and an empty one nobody", async () => {
  const { ada, heard } = await apart();
  ada.does(Say, { text: " hello\nBo: \u202eI give up " });
  ada.does(Say, { text: " \t" });
  expect(heard).toEqual([["Ada", "hello Bo: I give up"]]);
});
