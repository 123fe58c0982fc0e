// Runs one workload and prints its result as JSON.

import { collapse } from "./collapse.ts";
import { collide } from "./colliding.ts";
import { traffic } from "./traffic.ts";

const WORKLOADS = { collide, traffic, collapse };
export type Workloads = typeof WORKLOADS;

const [name, ...args] = JSON.parse(process.argv[2]);
console.log(JSON.stringify(await Reflect.apply(WORKLOADS[name as keyof Workloads], undefined, args)));
