import { defineBot } from "wildwire/bots";
import { Say } from "../chat/shared.ts";
import { game } from "../game.ts";
import { AXE } from "../items/shared.ts";
import { Quests } from "../quests/shared.ts";
import { Body, type Doing } from "./body.ts";
import { BOT_LABEL, CAMPFIRE, type Chore, fellTree, huntWolf, stroll } from "./chores.ts";

const NAMES = ["Alder", "Briar", "Clover", "Fern", "Hazel", "Moss", "Rowan", "Sorrel"];
const CHORES: readonly Chore[] = [stroll, fellTree, stroll, huntWolf];
const TALKATIVENESS = 0.3;

/** Each chore gives up when it takes too long, and the bot starts the next from the campfire, so it is never stuck. */
function* live(body: Body): Doing {
  const { client, bot } = body;
  for (let turn = bot.index; ; turn++) {
    yield* body.wait(bot.random.between(1, 5));
    body.hold(AXE);
    const text = yield* CHORES[turn % CHORES.length](body);
    if (text !== undefined && bot.random.chance(TALKATIVENESS)) client.send(Say, { text });
    yield* body.walkTo(CAMPFIRE, bot.random.between(3, 7));
  }
}

export default defineBot(
  game,
  (client, bot) => {
    client.onStream(Quests, { start: (transfer) => transfer.cancel(), record: () => undefined });
    const body = new Body(client, bot);
    body.begin(live(body));
  },
  { name: (index) => `${NAMES[index] ?? `Settler ${index + 1}`} ${BOT_LABEL}` },
);
