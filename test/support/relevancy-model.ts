// A slow, obvious account of who may have what. It works from its own records, and asks the server only for positions.

import { RULES } from "./relevancy-game.ts";

/** Ways to judge distance. At rest the truth lies between the first two; in motion, anchors and looks lag too. */
export const SURELY = (metres, reach) => metres <= reach - 0.05;
export const AT_REST = (metres, reach) => metres <= 1.1 * reach + 0.05;
export const IN_MOTION = (metres, reach) => metres <= 1.25 * reach;
export const ANYWHERE = () => true;

/** What the script has set on an entity. Owners, parents and instigators that are entities are other records. */
export function recordOf(kind, entity, isPlaced = false) {
  return {
    kind,
    entity,
    isPlaced,
    relevancy: kind.options.relevancy ?? "distance",
    cullDistance: kind.fields.position ? (kind.options.cullDistance ?? 150) : Infinity,
    dormancy: isPlaced ? "initial" : "awake",
    dormantFor: new Set(),
    /** By player: what the game's rules go by. */
    marks: new Map(),
  };
}

const living = (record) => (record?.entity?.alive ? record : undefined);

export function owns(player, record) {
  return record.owner === player || (living(record.owner) !== undefined && owns(player, record.owner));
}

function isNear(player, record, reach, judge) {
  if (reach === Infinity) return true;
  if (player.viewpoint === undefined) return false;
  const { x, y, z } = record.entity.position;
  return judge(Math.hypot(x - player.viewpoint.x, y - player.viewpoint.y, z - player.viewpoint.z), reach);
}

function byDefault(player, record, judge) {
  const { relevancy } = record;
  const instigator = living(record.instigator);
  const through = (leader) => ({ isRelevant: decide(player, leader, judge).isRelevant, leader });
  if (relevancy === "always" || owns(player, record) || player.target === record) return { isRelevant: true };
  if (instigator && (owns(player, instigator) || player.target === instigator)) return { isRelevant: true };
  if (relevancy.startsWith("group") && record.group?.players.has(player)) return { isRelevant: true };
  if (relevancy === "as-owner" && living(record.owner)) return through(record.owner);
  if (relevancy === "owner-only" || relevancy === "group-only") return { isRelevant: false };
  if (living(record.parent)) return through(record.parent);
  if (record.hidden) return { isRelevant: false };
  return { isRelevant: isNear(player, record, record.cullDistance, judge), byDistance: true };
}

/** Whether it is relevant, the `leader` that it is only so through, and whether that came down to distance. */
export function decide(player, record, judge) {
  const answer = byDefault(player, record, judge);
  const mark = record.marks.get(player);
  const rule = RULES[record.kind.name];
  const isRelevant = rule && mark ? rule.ifMarked(answer.isRelevant, mark) : answer.isRelevant;
  if (isRelevant === answer.isRelevant && !(isRelevant && rule && mark)) return answer;
  return { isRelevant };
}

/** A client also keeps an entity of the level that is merely far away. */
export function mayHave(player, record, judge) {
  return decide(player, record, judge).isRelevant || (record.isPlaced && byDefault(player, record, SURELY).byDistance);
}

function passes(player, record, condition, judge) {
  const controls = record.controller ? record.controller === player : owns(player, record) && player.target === record;
  if (typeof condition === "number") return isNear(player, record, condition, judge);
  return {
    initialOnly: true,
    initialOrOwner: true,
    ownerOnly: owns(player, record),
    skipOwner: !owns(player, record),
    predictingOnly: controls,
    othersOnly: !controls,
    groupOnly: record.group?.players.has(player) === true,
    serverOnly: false,
    byRule: record.marks.get(player) === "show",
  }[condition];
}

const conditionsOf = (record, field) => record.kind.fields[field].slice(1);

/** Whether every client that has the entity has some value of the field. */
export function isUniversal(record, field) {
  return conditionsOf(record, field).every((condition) => String(condition).startsWith("initial"));
}

export function getsField(player, record, field, judge) {
  return (
    decide(player, record, judge).isRelevant &&
    conditionsOf(record, field).every((condition) => passes(player, record, condition, judge))
  );
}

export function isFrozen(player, record, field) {
  const conditions = conditionsOf(record, field);
  return conditions.includes("initialOnly") || (conditions.includes("initialOrOwner") && !owns(player, record));
}

export function isDormant(player, record) {
  return record.dormancy === "dormant" || record.dormantFor.has(player);
}

/** Whether `record` is reached from `start` by taking the links that `linksOf` gives. */
export function leadsTo(start, record, linksOf) {
  return living(start) !== undefined && (start === record || linksOf(start).some((to) => leadsTo(to, record, linksOf)));
}
