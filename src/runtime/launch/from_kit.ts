// What reads the kit, and so needs packages. main.ts loads this only when it has no remembered choice.
export { Catalog } from "./catalog.ts";
export { choose } from "./choose.ts";
export { describe, listing } from "./reports.ts";
