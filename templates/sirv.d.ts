// Only new projects install sirv. The package tests check them against its own declarations.
declare module "sirv" {
  export default function sirv(folder: string, options?: { etag?: boolean }): import("node:http").RequestListener;
}
