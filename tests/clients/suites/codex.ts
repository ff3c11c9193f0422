import { arrivalTest } from "../arrival.ts";
import { contentTests } from "../content.ts";
import { brokenHomeTest } from "../doctor.ts";
import { importTest } from "../import.ts";
import { kitHooksTest } from "../kit_hooks.ts";
import { launcherTests } from "../launcher.ts";
import { sessionTests } from "../session.ts";
import { sharingTests } from "../sharing.ts";
import { teamTest } from "../team.ts";
import { trackedTest } from "../tracked.ts";

contentTests("codex");
sharingTests("codex");
sessionTests("codex");
brokenHomeTest("codex");

kitHooksTest("codex");
importTest("codex");
launcherTests("codex");
teamTest("codex");

trackedTest("codex");
arrivalTest("codex");
