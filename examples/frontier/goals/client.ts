import { addToHud, fill, make, toast } from "../stage/elements.ts";
import type { Stage } from "../stage/stage.ts";
import { type Deeds, GOALS, Journal, nextGoal } from "./shared.ts";
import "./style.css";

const NOTHING_YET: Deeds = new Map();

/** Shows the next goal, points the compass to it, and cheers when one is reached. */
export function showGoals({ client, compass }: Stage): void {
  const panel = addToHud("section", "goal", "right");
  const deedsNow = (): Deeds => client.query(Journal).at(0)?.deeds ?? NOTHING_YET;

  compass.add("goal", () => {
    const position = nextGoal(deedsNow())?.position;
    return position ? [{ name: "Goal", position }] : [];
  });

  client.onChange(Journal, "deeds", (_journal, deeds, before) => {
    for (const { deed, count, title, coins } of GOALS) {
      if (deeds.get(deed) === count && before.get(deed) !== count) toast(`${title}: done! +${coins} coins`, "good");
    }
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
