import { contentTests } from "../content.ts";
import { brokenHomeTest } from "../doctor.ts";
import { importTest } from "../import.ts";
import { sessionTests } from "../session.ts";
import { sharingTests } from "../sharing.ts";

contentTests("opencode2", { command: false });
// Version 2 never reads a CLAUDE.md.
sharingTests("opencode2", { home: { own: 0 }, alone: { own: 0 } });
sessionTests("opencode2");
brokenHomeTest("opencode2");
importTest("opencode2");
