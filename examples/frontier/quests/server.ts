import { Random } from "wildwire";
import { SPECIES_NAMES } from "../creatures/species.ts";
import type { World } from "../world.ts";
import { type Quest, Quests } from "./shared.ts";

const QUEST_COUNT = 5000;
const TROUBLES = ["Tracks", "Trouble", "Whispers", "Smoke", "Shadows", "Lights", "Thieves", "Echoes"];
const MOODS = ["Misty", "Broken", "Silent", "Amber", "Windy", "Sunken", "Mossy", "Crooked"];
const PLACES = ["Ridge", "Ford", "Hollow", "Marsh", "Cove", "Grove", "Pass", "Meadow"];
const DEEDS = ["Follow", "Count", "Feed", "Sketch", "Round up", "Drive off"];
const TIMES = ["at dawn", "by noon", "before dusk", "after dark"];

/** Streams the quest log to each player who joins. One who resumes carries on where it was cut off. */
export function addQuests({ server, seed }: World): void {
  server.onJoin((peer) => peer.stream(Quests, writeQuests(new Random(seed)), { total: QUEST_COUNT }));
}

/** Each is written only when the link has room for it, so the server never holds the whole log. */
export function* writeQuests(random: Random): Generator<Quest> {
  for (let written = 0; written < QUEST_COUNT; written++) {
    yield {
      title: `${random.pick(TROUBLES)} at ${random.pick(MOODS)} ${random.pick(PLACES)}`,
      task: `${random.pick(DEEDS)} the ${random.pick(SPECIES_NAMES)} ${random.pick(TIMES)}.`,
      coins: 5 * Math.round(random.between(1, 40)),
    };
  }
}
