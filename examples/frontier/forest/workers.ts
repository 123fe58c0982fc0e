import type { Entity, Vec3 } from "wildwire";
import type { FoliageServer, FoliageTool } from "wildwire/foliage";
import { metresBetween } from "../land/space.ts";
import { heightAt } from "../land/terrain.ts";
import { onAction } from "../players/actions.ts";
import { turnTowards } from "../players/movement.ts";
import { Player } from "../players/shared.ts";
import type { World } from "../world.ts";
import { Call, type Plant, type PlantKind, Worker } from "./shared.ts";

type Owner = Entity<typeof Player>;

interface Role {
  readonly metresPerSecond: number;
  readonly tool: FoliageTool<PlantKind>;
  wants(plant: Plant): boolean;
}

/** What only the server knows about a worker. */
interface Job {
  readonly worker: Entity<typeof Worker>;
  readonly owner: Owner;
  target: Plant | undefined;
  secondsToRethink: number;
}

const ROLES: Record<Entity<typeof Worker>["role"], Role> = {
  harvester: { metresPerSecond: 2.5, tool: { damage: 5, swingsPerSecond: 2 }, wants: ({ kind }) => kind.blocks },
  partner: { metresPerSecond: 5, tool: { damage: 0.34, swingsPerSecond: 1.5 }, wants: ({ kind }) => kind.gatherable },
};

const WORK_METRES = 14;
const STAND_OFF_METRES = 1.7;
const HEEL_METRES = 3.5;
const LOST_METRES = 60;
const BODY_METRES = 0.5;
const RETHINK_SECONDS = 0.5;
const TURN_RADIANS_PER_SECOND = 6;

/** Beside a player, where the camera shows it. */
function besides({ position, yaw }: Owner): Vec3 {
  const [x, z] = [position.x - 2 * Math.sin(yaw + 1), position.z - 2 * Math.cos(yaw + 1)];
  return { x, y: heightAt(x, z), z };
}

/** Lets each player call a harvesting machine and a partner. Both follow it, and work the forest around it. */
export function addWorkers(
  { server }: World,
  forest: FoliageServer<PlantKind>,
  hasRoom: (player: Owner, plant: Plant) => boolean,
): void {
  const jobs = new Map<Entity, Job>();
  server.onSpawn(Worker, (worker) => {
    const { owner } = worker;
    if (owner && "is" in owner && owner.is(Player))
      jobs.set(worker, { worker, owner, target: undefined, secondsToRethink: 0 });
  });
  server.onDespawn(Worker, (worker) => jobs.delete(worker));

  onAction(server, Call, (owner, { role }) => {
    const present = server.ownedBy(owner, Worker).find((worker) => worker.role === role);
    if (present === undefined) server.spawn(Worker, { role, position: besides(owner), yaw: owner.yaw }, { owner });
    else server.despawn(present);
    return undefined;
  });

  function rethink(job: Job): void {
    const { worker, owner } = job;
    if (metresBetween(worker, owner) > LOST_METRES) server.teleport(worker, besides(owner));
    job.secondsToRethink = RETHINK_SECONDS;
    job.target = forest
      .near(owner.position, WORK_METRES)
      .filter((plant) => ROLES[worker.role].wants(plant) && hasRoom(owner, plant))
      .sort((a, b) => metresBetween(worker, a) - metresBetween(worker, b))
      .at(0);
  }

  /** Returns true once it is there. It slides round trunks, which is all the path-finding that it has. */
  function approach(worker: Entity<typeof Worker>, goal: Readonly<Vec3>, metres: number, seconds: number): boolean {
    const { position, role } = worker;
    const [east, south] = [goal.x - position.x, goal.z - position.z];
    const gap = Math.hypot(east, south);
    turnTowards(worker, Math.atan2(-east, -south), TURN_RADIANS_PER_SECOND * seconds);
    if (gap <= metres) return true;
    const step = (ROLES[role].metresPerSecond * seconds) / gap;
    const isBlocked = forest.castRay(
      { ...position, y: position.y + BODY_METRES },
      { x: east, y: 0, z: south },
      BODY_METRES,
      ({ kind }) => kind.blocks,
    );
    position.x += step * (isBlocked ? -south : east);
    position.z += step * (isBlocked ? east : south);
    position.y = Math.max(-0.6, heightAt(position.x, position.z));
    return false;
  }

  server.onTick((seconds) => {
    for (const job of jobs.values()) {
      job.secondsToRethink -= seconds;
      if (job.secondsToRethink <= 0) rethink(job);
      const { worker, owner, target } = job;
      const isThere = approach(worker, (target ?? owner).position, target ? STAND_OFF_METRES : HEEL_METRES, seconds);
      worker.isBusy = isThere && target !== undefined;
      if (isThere && target !== undefined) forest.swing(worker, [target], ROLES[worker.role].tool);
    }
  });
}
