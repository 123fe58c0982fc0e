import { predict } from "wildwire";
import { defineBot } from "wildwire/bots";
import { Gem, game, Walk } from "./shared/game.ts";
import { distance, towards, walk } from "./shared/movement.ts";

/** Slower than a person, to give you a chance. */
const PACE = 0.45;

export default defineBot(game, (client, bot) => {
  let input = { x: 0, y: 0 };
  const prediction = predict(client, Walk, { step: walk, input: () => input });

  bot.every(bot.random.between(0.3, 0.5), () => {
    const here = prediction.state?.position;
    if (!here) return;
    const [gem] = client.query(Gem).sort((a, b) => distance(a.position, here) - distance(b.position, here));
    if (gem) input = towards({ x: 0, y: 0 }, { x: gem.position.x - here.x, y: gem.position.y - here.y }, PACE);
  });
});
