import { contentTests } from "../content.ts";

contentTests("codex");
