import { contentTests, WATER } from "../content.ts";
import { brokenHomeTest } from "../doctor.ts";
import { importTest } from "../import.ts";
import { sessionTests } from "../session.ts";
import { sharingTests } from "../sharing.ts";

// An approval is bound to the entry with its variables filled in.
const approve = (_home, { run }) => run(["mcp", "approve", "--all"], { env: { WATER } });

contentTests("qwen", { readTool: "read_file", approve });
sharingTests("qwen");
sessionTests("qwen");
brokenHomeTest("qwen");
importTest("qwen");
