import { contentTests } from "../content.ts";
import { brokenHomeTest } from "../doctor.ts";
import { importTest } from "../import.ts";
import { sessionTests } from "../session.ts";
import { sharingTests } from "../sharing.ts";

contentTests("copilot");
// It reads Claude's, Codex's and Gemini's files, and drops a copy only when the whole file is the same.
sharingTests("copilot", { besideOwn: { rules: 3, own: 2 } });
sessionTests("copilot");
brokenHomeTest("copilot");
importTest("copilot");
