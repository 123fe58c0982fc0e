import type * as Core from "@gltf-transform/core";
import { dracoOptions } from "#draco";
import { missingPeer } from "../core/errors.ts";

export const DRACO = "KHR_draco_mesh_compression";
export const MESHOPT = "EXT_meshopt_compression";

function missing(install: string): (cause: unknown) => never {
  return (cause) => {
    throw missingPeer("glTF", install, cause);
  };
}

/** A reader of `bytes` that touches neither files nor the network: whatever the file refers to reads as empty. */
export async function openReader(bytes: Uint8Array<ArrayBuffer>): Promise<Core.PlatformIO> {
  const core = await import("@gltf-transform/core").catch(missing("@gltf-transform/core"));
  const extensions = await import("@gltf-transform/extensions").catch(missing("@gltf-transform/extensions"));

  class MemoryIO extends core.PlatformIO {
    protected readURI(uri: string): Promise<never> {
      return Promise.resolve((uri === "" ? bytes : new Uint8Array()) as never);
    }
    protected resolve(_base: string, path: string): string {
      return path;
    }
    protected dirname(): string {
      return "";
    }
  }

  return new MemoryIO()
    .setLogger(new core.Logger(core.Logger.Verbosity.SILENT))
    .registerExtensions([
      extensions.KHRDracoMeshCompression,
      extensions.EXTMeshoptCompression,
      extensions.EXTMeshGPUInstancing,
    ]);
}

let draco: unknown;

/** When decoding fails, the glTF library frees neither its decoder nor its mesh, so the whole module is let go. */
export function discardDraco(): void {
  draco = undefined;
}

/** The decoders that these extensions need, and no others, so that a game installs only what its files use. */
export async function loadDecoders(extensionsUsed: readonly string[]): Promise<Record<string, unknown>> {
  const decoders: Record<string, unknown> = {};
  if (extensionsUsed.includes(DRACO)) {
    const module = await import("draco3dgltf").catch(missing("draco3dgltf"));
    draco ??= await module.default.createDecoderModule({ ...dracoOptions });
    decoders["draco3d.decoder"] = draco;
  }
  if (extensionsUsed.includes(MESHOPT)) {
    const { MeshoptDecoder } = await import("meshoptimizer/decoder").catch(missing("meshoptimizer"));
    await MeshoptDecoder.ready;
    decoders["meshopt.decoder"] = MeshoptDecoder;
  }
  return decoders;
}
