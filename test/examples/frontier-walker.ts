import { predict } from "wildwire";
import { predictAbilities } from "wildwire/abilities";
import { combat } from "../../examples/frontier/combat/rules.ts";
import { createSolids } from "../../examples/frontier/land/solids.ts";
import { walking } from "../../examples/frontier/players/movement.ts";
import { Walk } from "../../examples/frontier/players/shared.ts";

/** Predicts a client's character as the page does. Set `keys` to what is held. */
export async function walker(net, client) {
  const corrections = [];
  const abilities = predictAbilities(client, combat, { aim: () => self.aim });
  const physics = await createSolids(client);
  const self = {
    physics,
    abilities,
    aim: undefined,
    keys: {},
    corrections,
    prediction: predict(client, Walk, {
      step: walking(physics, abilities),
      input: () => ({ forward: 0, right: 0, sprint: false, jump: false, yaw: 0, ...self.keys }),
      onCorrection: ({ distance }) => corrections.push(distance),
    }),
    /** Plays with these keys held, one frame a tick. */
    hold(keys, seconds, eachFrame) {
      self.keys = keys;
      for (let tick = 0; tick < Math.round(seconds * net.server.settings.tickRate); tick++) {
        net.step();
        client.frame();
        eachFrame?.();
      }
    },
  };
  return self;
}
