import type { Client } from "wildwire";
import type { Quest } from "../../shared/quests.ts";
import { onKey } from "../keys.ts";
import { QuestLog } from "../quest-log.ts";
import { element, fill, make } from "./elements.ts";

const ROW_PIXELS = 44;

/** Shows how much of the quest log has arrived, and on a key the quests themselves. */
export function showQuests(client: Client): void {
  const log = new QuestLog(client);
  const list = element("quest-list");
  element("quests").hidden = false;

  onKey("KeyL", () => {
    list.hidden = !list.hidden;
    if (list.hidden) return;
    document.exitPointerLock();
    list.focus();
  });
  client.onFrame(() => {
    drawProgress(log);
    if (!list.hidden) drawRows(list, log.quests);
  });
}

function drawProgress({ quests, transfer }: QuestLog): void {
  if (transfer === undefined) return;
  const [arrived, total] = [quests.length, transfer.total ?? 0].map((count) => count.toLocaleString("en"));
  fill(element("quest-count"), [make("span", "", transfer.outcome === "done" ? total : `${arrived} of ${total}`)]);
  element("quest-bar").setAttribute("value", String(transfer.progress));
}

/** Only the rows that are scrolled into view are on the page. Padding stands in for the rest. */
function drawRows(list: HTMLElement, quests: readonly Quest[]): void {
  const first = Math.min(quests.length, Math.max(0, Math.floor(list.scrollTop / ROW_PIXELS)));
  const shown = quests.slice(first, first + Math.ceil(list.clientHeight / ROW_PIXELS) + 1);
  const rows = element("quest-rows");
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
