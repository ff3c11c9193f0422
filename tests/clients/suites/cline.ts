import { contentTests } from "../content.ts";
import { brokenHomeTest } from "../doctor.ts";
import { importTest } from "../import.ts";
import { sessionTests } from "../session.ts";
import { sharingTests } from "../sharing.ts";

contentTests("cline");
sharingTests("cline");
sessionTests("cline", { isLate: true });
brokenHomeTest("cline");
importTest("cline");
