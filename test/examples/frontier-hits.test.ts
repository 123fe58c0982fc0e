import { expect, test } from "vitest";
import { Boss, Creature } from "../../examples/frontier/creatures/shared.ts";
import { Hit, Swing } from "../../examples/frontier/hits/shared.ts";
import { metresBetween } from "../../examples/frontier/land/space.ts";
import { camp } from "./frontier-camp.ts";

/** Ada and some watchers, by metres from the first entity of a type. The link loses nothing, so far hits arrive too. */
async function around(definition, ...distances) {
  const { net, server, join } = await camp();
  const [target] = server.query(definition);
  const [ada, ...watchers] = [1, ...distances].map((metres) => {
    const visitor = { ...join(target, metres), hits: [] };
    visitor.client.onEvent(Hit, (hit) => visitor.hits.push(hit));
    return visitor;
  });
  net.heal();
  function swing(times = 1) {
    server.teleport(ada.player, target.position);
    for (let i = 0; i < times; i++) ada.client.send(Swing);
    net.run(0.6);
  }
  return { target, ada, watchers, swing };
}

test.each([
  ["fur", Creature],
  ["stone", Boss],
])("a swing lands on %s, at the target", async (surface, definition) => {
  const { target, ada, swing } = await around(definition);
  swing();
  expect(ada.hits.map((hit) => hit.surface)).toEqual([surface]);
  expect(ada.hits[0].source).toBe(ada.client.viewTarget);
  expect(metresBetween(ada.hits[0], target)).toBeLessThan(3);
});

test("a hit comes with its source nearby, without it beyond the view, and not at all from afar", async () => {
  const { ada, watchers, swing } = await around(Boss, 50, 230, 400);
  swing();
  expect(watchers.map(({ hits }) => hits.map(({ source }) => source?.name))).toEqual([["Ada"], [undefined], []]);
  expect(watchers[1].hits[0].position).toEqual(ada.hits[0].position);
});

test("a hidden player's hit does not give it away", async () => {
  const { ada, watchers, swing } = await around(Boss, 20);
  ada.player.net.hidden = true;
  swing();
  expect([ada.hits.length, watchers[0].hits.length]).toEqual([1, 0]);
});

test("a swing with nothing in reach is refused", async () => {
  const { target, ada } = await around(Boss);
  ada.goTo({ position: { ...target.position, y: target.position.y + 100 } });
  expect(ada.does(Swing, {})).toBe("Nothing is in reach");
  expect(ada.hits).toEqual([]);
});

test("swinging faster than the arm moves lands no more hits", async () => {
  const { ada, swing } = await around(Boss);
  swing(5);
  expect(ada.hits).toHaveLength(1);
  swing();
  expect(ada.hits).toHaveLength(2);
});
