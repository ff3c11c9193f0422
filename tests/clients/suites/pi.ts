import { contentTests } from "../content.ts";
import { brokenHomeTest } from "../doctor.ts";
import { sessionTests } from "../session.ts";
import { sharingTests } from "../sharing.ts";

contentTests("pi");
sharingTests("pi");
sessionTests("pi");
brokenHomeTest("pi");
