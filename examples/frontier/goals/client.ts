import type { FoliageClient } from "wildwire/foliage";
import type { PlantKind } from "../forest/shared.ts";
import type { Landmark } from "../stage/compass.ts";
import { addToHud, fill, make, toast } from "../stage/elements.ts";
import type { Stage } from "../stage/stage.ts";
import { showEnding } from "./ending.ts";
import { wayTo } from "./guide.ts";
import { type Deeds, GOALS, Journal, nextGoal } from "./shared.ts";
import "./style.css";

const NOTHING_YET: Deeds = new Map();
/** Finding the nearest plant is too much work for every frame. */
const GUIDE_MS = 500;

/** Shows the next goal, points the compass to it, and cheers when one is reached. */
export function showGoals(stage: Stage, forest: FoliageClient<PlantKind>): void {
  const { client, compass } = stage;
  const panel = addToHud("section", "goal", "right");
  const deedsNow = (): Deeds => client.query(Journal).at(0)?.deeds ?? NOTHING_YET;

  let way: Landmark | undefined;
  compass.add("goal", () => (way ? [way] : []));
  const timer = setInterval(() => {
    const goal = nextGoal(deedsNow());
    way = goal && wayTo(goal, client, forest);
  }, GUIDE_MS);
  client.onDisconnect(() => clearInterval(timer));

  client.onChange(Journal, "deeds", (_journal, deeds, before) => {
    for (const { deed, count, title } of GOALS) {
      if (deeds.get(deed) === count && before.get(deed) !== count) toast(`${title}: done!`, "good");
    }
    if (nextGoal(deeds) === undefined && nextGoal(before) !== undefined) showEnding(stage);
  });

  client.onFrame(() => {
    const deeds = deedsNow();
    const goal = nextGoal(deeds);
    const steps = GOALS.map(({ deed, count }) => make("i", deeds.get(deed) === count ? "done" : ""));
    const progress = goal && goal.count > 1 ? `${deeds.get(goal.deed) ?? 0} / ${goal.count}` : "";
    fill(panel, [
      make("h2", "", goal?.title ?? "The frontier is yours", make("small", "", progress)),
      make("p", "", goal?.hint ?? "Every goal is reached. Build, trade and explore."),
      make("div", "steps", ...steps),
    ]);
  });
}
