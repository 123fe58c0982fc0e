import { addToHud, fill, keyHint, make } from "../stage/elements.ts";
import { onKey } from "../stage/keys.ts";
import type { Stage } from "../stage/stage.ts";
import { QuestLog } from "./log.ts";
import type { Quest } from "./shared.ts";
import "./style.css";

const ROW_PIXELS = 44;

/** Shows how much of the quest log has arrived, and on a key the quests themselves. */
export function showQuests({ client }: Stage): void {
  const log = new QuestLog(client);
  const count = Object.assign(make("span", ""), { id: "quest-count" });
  const bar = Object.assign(make("progress", ""), { id: "quest-bar", value: 0, ariaLabel: "Quests loaded" });
  const rows = Object.assign(make("ol", ""), { id: "quest-rows" });
  const list = Object.assign(make("div", "", rows), { id: "quest-list", tabIndex: -1, hidden: true });
  addToHud("section", "quests", "right").append(make("header", "", keyHint("L", "Quests"), count), bar, list);

  onKey("KeyL", () => {
    list.hidden = !list.hidden;
    if (list.hidden) return;
    document.exitPointerLock();
    list.focus();
  });
  client.onFrame(() => {
    drawProgress(count, bar, log);
    if (!list.hidden) drawRows(list, rows, log.quests);
  });
}

function drawProgress(count: HTMLElement, bar: HTMLProgressElement, { quests, transfer }: QuestLog): void {
  if (transfer === undefined) return;
  const [arrived, total] = [quests.length, transfer.total ?? 0].map((number) => number.toLocaleString("en"));
  fill(count, [make("span", "", transfer.outcome === "done" ? total : `${arrived} of ${total}`)]);
  bar.value = transfer.progress;
}

/** Only the rows that are scrolled into view are on the page. Padding stands in for the rest. */
function drawRows(list: HTMLElement, rows: HTMLElement, quests: readonly Quest[]): void {
  const first = Math.min(quests.length, Math.max(0, Math.floor(list.scrollTop / ROW_PIXELS)));
  const shown = quests.slice(first, first + Math.ceil(list.clientHeight / ROW_PIXELS) + 1);
  rows.style.height = `${quests.length * ROW_PIXELS}px`;
  rows.style.paddingTop = `${first * ROW_PIXELS}px`;
  fill(
    rows,
    shown.map((quest, i) => drawRow(quest, first + i + 1)),
  );
}

function drawRow({ title, task, coins }: Quest, number: number): HTMLElement {
  const reward = make("span", "reward", `${coins} coins`);
  const row = make("li", "", make("b", "", `${number}. ${title}`), reward, make("span", "task", task));
  row.style.height = `${ROW_PIXELS}px`;
  return row;
}
