import { contentTests } from "../content.ts";
import { brokenHomeTest } from "../doctor.ts";
import { importTest } from "../import.ts";
import { sessionTests } from "../session.ts";
import { sharingTests } from "../sharing.ts";

contentTests("opencode", { command: { message: "Alice", args: ["--command", "pour"] } });
sharingTests("opencode");
sessionTests("opencode");
brokenHomeTest("opencode");
importTest("opencode");
