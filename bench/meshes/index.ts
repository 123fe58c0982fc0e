import { type Figure, type Flags, rounded } from "../benchmark.ts";
import { resultOf } from "../replication/runs.ts";
import type { Times } from "./measure.ts";

export function meshes({ seed, runs }: Flags): Figure[] {
  const script = new URL("./measure.ts", import.meta.url);
  return ["house", "street"].flatMap((size) => {
    const [times, alone] = ["worker", "alone"].map((where) =>
      resultOf<Times>(script, size, `${seed}`, `${runs}`, where),
    );
    const figure = (name: string, value: number, detail: string): Figure => ({ key: size + name, value, detail });
    return [
      figure("BakeMs", times.bakeMs, `${times.triangles} triangles into ${times.cells} cells`),
      figure("ReadMs", times.readMs, `a file of ${rounded(times.fileBytes / 1000)} kB`),
      figure("WholeCutMs", times.wholeMs, `every piece, with a worst frame of ${rounded(times.worstWholeFrameMs)} ms`),
      figure("HitMs", times.hitMs, "from a hit's arrival until it is drawn"),
      figure("HitFrameMs", times.frameMs, `the main thread's worst frame in that; p99 ${rounded(times.p99FrameMs)} ms`),
      figure("NoWorkerHitMs", alone.hitMs, "all of the work, on the main thread"),
      figure("RayMs", times.rayMs, `${times.cutTriangles} triangles in ${times.drawCalls} draw calls`),
    ];
  });
}
