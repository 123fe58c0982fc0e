import { toast } from "../stage/elements.ts";
import type { Stage } from "../stage/stage.ts";
import { Refused } from "./shared.ts";

/** Says why the server did not do what was asked. */
export function showRefusals({ client }: Stage): void {
  client.onEvent(Refused, ({ reason }) => toast(reason, "bad"));
}
