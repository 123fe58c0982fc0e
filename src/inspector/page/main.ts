import { Choices, UNIMPAIRED } from "./choices.ts";
import { Connection } from "./connection.ts";
import { Controls } from "./controls.ts";
import { showDetails } from "./details.ts";
import { byId, setText } from "./elements.ts";
import { count, countOf, sum } from "./format.ts";
import { WorldMap } from "./map.ts";
import type { Frame, WorldView } from "./messages.ts";
import { Trends } from "./trends.ts";

const choices = new Choices();
const controls = new Controls(choices);
const map = new WorldMap(choices);
const trends = new Trends();
let shown: WorldView | undefined;
let isResuming = false;

function show(frame: Frame): void {
  const { world } = frame;
  byId("app").classList.toggle("stale", world === undefined);
  if (world === undefined) {
    controls.showRooms(frame);
    setText(byId("status"), "No room is open");
    return;
  }
  // A frame can be older than the wish, so a choice is given up only once what was chosen has gone.
  const exists = frame.rooms?.some((room) => room.world === choices.wish.world) ?? world.id === choices.wish.world;
  if (!exists) choices.enterWorld(world.id);
  if (isResuming) choices.change({});
  isResuming = false;
  if (world.id !== choices.wish.world) return;
  if (shown?.player?.id === choices.wish.player && shown?.player && !world.player) choices.choosePlayer(undefined);
  shown = world;
  const entities = countOf(sum(world.types.map((type) => type.count)), "entity", "entities");
  const clock = `Tick ${count(world.tick)} at ${world.tickRate} Hz`;
  setText(byId("summary"), `${clock} · ${entities} · ${countOf(world.playerCount, "player")}`);
  controls.showRooms(frame);
  controls.show(world);
  map.show(world);
  showDetails(world, choices);
  trends.add(world);
}

const connection = new Connection({
  frame: show,
  lost() {
    isResuming = true;
    choices.change(UNIMPAIRED);
  },
});

choices.onChange = () => {
  connection.send(choices.wish);
  if (shown !== undefined) controls.showSliders(shown);
};
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  if (choices.wish.entity === undefined) choices.choosePlayer(undefined);
  else choices.change({ entity: undefined });
});
