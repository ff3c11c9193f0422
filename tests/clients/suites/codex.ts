import { kitHooksTest } from "../kit_hooks.ts";
import { contentTests } from "../content.ts";
import { brokenHomeTest } from "../doctor.ts";
import { importTest } from "../import.ts";
import { launcherTests } from "../launcher.ts";
import { teamTest } from "../team.ts";
import { sessionTests } from "../session.ts";
import { sharingTests } from "../sharing.ts";

contentTests("codex");
sharingTests("codex");
sessionTests("codex");
brokenHomeTest("codex");

kitHooksTest("codex");
importTest("codex");
launcherTests("codex");
teamTest("codex");
