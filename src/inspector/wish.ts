import type { MapArea } from "../server/monitor/monitor.ts";
import { MAX_DELAY_MS, MAX_LOSS, type Wish } from "./page/messages.ts";

const clamped = (value: unknown, max: number): number => Math.min(Math.max(Number(value) || 0, 0), max);
const whole = (value: unknown): number | undefined => (Number.isSafeInteger(value) ? (value as number) : undefined);

/** Takes what it can use from a page's message. Throws if that is not a JSON object. */
export function readWish(text: string): Wish {
  const { world, area, player, entity, listedType, hiddenTypes, hiddenLayers, delayMs, loss, impairsAll } =
    JSON.parse(text);
  return {
    world: whole(world),
    area: areaOf(area ?? {}),
    player: whole(player),
    entity: whole(entity),
    listedType: whole(listedType),
    hiddenTypes: Array.isArray(hiddenTypes) ? hiddenTypes : [],
    hiddenLayers: Array.isArray(hiddenLayers) ? hiddenLayers : [],
    delayMs: clamped(delayMs, MAX_DELAY_MS),
    loss: clamped(loss, MAX_LOSS),
    impairsAll: impairsAll === true,
  };
}

function areaOf({ minX, minZ, maxX, maxZ }: MapArea): MapArea | undefined {
  const isSound = [minX, minZ, maxX, maxZ].every(Number.isFinite) && minX < maxX && minZ < maxZ;
  return isSound ? { minX, minZ, maxX, maxZ } : undefined;
}
