// "#definition-checks" in a page's production build. The server has checked its definitions, and lets in only clients
// that have the same.

import type { DefinitionChecks } from "./definition-checks.ts";

export const CHECKS: DefinitionChecks | undefined = undefined;
